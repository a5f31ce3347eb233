sch.loop_partition(sch.get_loops("S")[0], [4, None])
