i, j = sch.get_loops("B")
sch.read_at(i, "B", 0, "shared")
