sch.pad_einsum("S", [4, 1])
i, k = sch.get_loops("B")
sch.reverse_compute_at("B_pad", i)
