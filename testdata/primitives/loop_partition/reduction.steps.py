i, k = sch.get_loops("S")
sch.loop_partition(k, [2, None])
