i, j = sch.get_loops("B")
sch.unroll(j)
