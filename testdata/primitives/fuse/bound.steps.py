i, j = sch.get_loops("B")
sch.bind(i, "blockIdx.x")
sch.fuse(i, j)
