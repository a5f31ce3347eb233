i, = sch.get_loops("B")
io, ii = sch.split(i, [None, 3])
sch.blockize(ii)
