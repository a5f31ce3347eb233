i, = sch.get_loops("B")
outer, inner = sch.split(i, [None, 5])
