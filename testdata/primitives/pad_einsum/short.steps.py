sch.pad_einsum("S", [4])
