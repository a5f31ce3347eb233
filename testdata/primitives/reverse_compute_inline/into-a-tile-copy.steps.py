i, j = sch.get_loops("B")
sch.read_at(i, "B", 0, "shared")
sch.reverse_compute_inline("B")
