sch.compute_at("B", sch.get_loops("C")[0], preserve_unit_loops=True)
