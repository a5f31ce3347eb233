i, k = sch.get_loops("S")
sch.parallel(k)
