i, j = sch.get_loops("B")
sch.vectorize(j)
