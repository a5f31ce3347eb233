i, j = sch.get_loops("D")
sch.compute_at("C", i)
