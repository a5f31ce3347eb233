i, j = sch.get_loops("B")
sch.merge(i, j)
