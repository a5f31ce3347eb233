i, = sch.get_loops("B")
j, = sch.get_loops("C")
sch.reorder(j, i)
