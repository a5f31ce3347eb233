i, = sch.get_loops("B")
sch.sample_partitioned_tile(i, 2, partition_pos=2)
