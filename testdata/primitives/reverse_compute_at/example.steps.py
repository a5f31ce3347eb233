io, ii = sch.split(sch.get_loops("B")[0], [None, 4])
sch.reverse_compute_at("C", io)
