io, ii = sch.split(sch.get_loops("C")[0], [None, 4])
sch.compute_at("B", io, index=2)
