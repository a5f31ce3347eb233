sch.pad_einsum("S", [1, 4])
i, k = sch.get_loops("B")
sch.reverse_compute_at("B_pad", k)
