i, j = sch.get_loops("B")
sch.read_at(i, "B", 0, "shared")
row, column = sch.get_loops("C")
sch.compute_at("B", row)
