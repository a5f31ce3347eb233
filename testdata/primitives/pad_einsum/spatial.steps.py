sch.pad_einsum("S", [8, 1])
