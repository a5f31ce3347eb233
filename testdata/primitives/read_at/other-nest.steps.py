i, j = sch.get_loops("C")
sch.read_at(i, "B", 0, "shared")
