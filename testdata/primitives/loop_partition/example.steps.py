i, = sch.get_loops("B")
head, rest = sch.loop_partition(i, [4, None])
