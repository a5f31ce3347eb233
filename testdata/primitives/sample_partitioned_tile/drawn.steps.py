i, = sch.get_loops("B")
sch.split(i, sch.sample_partitioned_tile(i, 2, 1, 6))
