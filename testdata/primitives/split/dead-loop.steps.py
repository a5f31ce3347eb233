i, = sch.get_loops("B")
sch.split(i, [3, 4])
sch.split(i, [2, 6])
