i, j = sch.get_loops("C")
sch.compute_at("B", i)
sch.cache_read("C", "B", "local")
