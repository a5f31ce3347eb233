i, j = sch.get_loops("B")
sch.write_at(i, "B", 0, "local")
