sch.allow_regrouping()
(k,) = sch.get_loops("S")
rounds, lanes = sch.split(k, [4, 4])
sch.rfactor(lanes, 0)
