i, = sch.get_loops("B")
sch.annotate(i, "pragma_auto_unroll_max_step", 16)
sch.annotate("B", "tile", [4, "row"])
