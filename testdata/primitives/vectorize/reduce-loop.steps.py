i, k = sch.get_loops("S")
sch.vectorize(k)
