i, = sch.get_loops("C")
outer, inner = sch.split(i, [2, 4])
sch.compute_at("B", outer)
sch.rolling_buffer("B", 0)
