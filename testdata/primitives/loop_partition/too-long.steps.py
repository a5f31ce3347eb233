i, = sch.get_loops("B")
sch.loop_partition(i, [8, 4, None])
