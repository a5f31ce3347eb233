i, = sch.get_loops("B")
sch.blockize(i)
inner, c = sch.get_output_blocks("root")
sch.annotate(inner, "found", 1)
