first, second = sch.get_child_blocks("root")
sch.annotate(second, "found", 1)
