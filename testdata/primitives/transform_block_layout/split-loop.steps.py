io, ii = sch.split(sch.get_loops("B")[0], [None, 4])
sch.transform_block_layout("B", lambda i, j: (j, i))
