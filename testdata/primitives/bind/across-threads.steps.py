i, k = sch.get_loops("S")
sch.bind(k, "threadIdx.x")
