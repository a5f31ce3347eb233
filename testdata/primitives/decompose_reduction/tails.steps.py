i, k = sch.get_loops("S")
io, ii = sch.split(i, [None, 3])
sch.split(k, [None, 5])
sch.decompose_reduction("S", ii)
