i, = sch.get_loops("B")
sch.split(i, sch.sample_perfect_tile(i, 3, max_innermost_factor=2))
