sch.pad_einsum("S", [1, 4])
