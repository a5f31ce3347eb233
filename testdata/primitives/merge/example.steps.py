i, = sch.get_loops("B")
j, = sch.get_loops("C")
sch.merge(i, j)
