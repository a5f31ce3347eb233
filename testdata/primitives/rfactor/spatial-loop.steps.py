i, k = sch.get_loops("S")
sch.rfactor(i, 0)
