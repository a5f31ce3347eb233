i, = sch.get_loops("B")
io, ii = sch.split(i, [None, 4])
sch.blockize(ii)
