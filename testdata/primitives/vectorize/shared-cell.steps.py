i, = sch.get_loops("B")
sch.vectorize(i)
