sch.compute_at("B", sch.get_loops("C")[0])
sch.vectorize(sch.get_loops("C")[0])
