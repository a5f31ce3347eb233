width = sch.sample_categorical([2, 4, 6], [0.0, 0.0, 1.0])
i, = sch.get_loops("B")
sch.split(i, [None, width])
