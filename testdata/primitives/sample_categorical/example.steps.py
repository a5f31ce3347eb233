width = sch.sample_categorical([2, 4, 6], [0.25, 0.5, 0.25], decision=1)
i, = sch.get_loops("B")
sch.split(i, [None, width])
