sch.pad_einsum("B", [5])
