i, = sch.get_loops("B")
tiles = sch.sample_partitioned_tile(i, 3, partition_pos=1, innerpart_factor=4, decision=[3, 2, 2])
sch.split(i, tiles)
