i, j = sch.get_loops("A")
sch.reorder(j, i)
