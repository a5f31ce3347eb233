i, k = sch.get_loops("B")
sch.bind(k, "threadIdx.x")
sch.reverse_compute_at("C", k)
