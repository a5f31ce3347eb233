i, j = sch.get_loops("C")
sch.compute_at("B", i)
sch.write_at(i, "B", 0, "local")
