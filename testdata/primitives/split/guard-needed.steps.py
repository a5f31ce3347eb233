i, = sch.get_loops("B")
sch.split(i, [None, 5], disable_predication=True)
