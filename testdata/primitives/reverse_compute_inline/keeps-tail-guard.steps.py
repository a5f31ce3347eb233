i, j = sch.get_loops("B")
sch.split(i, [None, 4])
sch.reverse_compute_inline("C")
