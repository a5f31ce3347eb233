i, k = sch.get_loops("S")
sch.rfactor(k, 0)
