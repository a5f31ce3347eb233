i, k = sch.get_loops("S")
sch.unroll(k)
