i, = sch.get_loops("B")
sch.loop_partition(i, [4, None])
