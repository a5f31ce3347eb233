sch.compute_at("B", sch.get_loops("B")[0])
