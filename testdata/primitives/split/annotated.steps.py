i, = sch.get_loops("B")
sch.annotate(i, "pragma_unroll", 1)
sch.split(i, [3, 4])
