c, = sch.get_output_blocks("root")
sch.annotate(c, "found", 1)
