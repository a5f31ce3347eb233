i, = sch.get_loops("B")
sch.reverse_compute_at("C", i)
