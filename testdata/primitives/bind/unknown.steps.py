i, j = sch.get_loops("B")
sch.bind(i, "threadidx.x")
