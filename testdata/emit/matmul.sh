# A scheduled kernel as a person reads it.
tirsched emit ../examples/matmul.py -t 'llvm -mcpu=haswell' -e '
i, j, k = sch.get_loops("C")
io, ii = sch.split(i, [None, 2])
jo, ji = sch.split(j, [None, 8])
sch.reorder(io, jo, k, ii, ji)
sch.parallel(io); sch.unroll(ii); sch.vectorize(ji)
sch.decompose_reduction("C", k)'
