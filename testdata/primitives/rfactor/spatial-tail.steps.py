i, k = sch.get_loops("S")
sch.split(i, [None, 3])
sch.rfactor(k, -1)
