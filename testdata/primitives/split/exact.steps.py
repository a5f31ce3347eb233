i, = sch.get_loops("B")
sch.split(i, [2, None, 3])
