sch.work_on("negate")
i, = sch.get_loops("B")
sch.vectorize(i)
