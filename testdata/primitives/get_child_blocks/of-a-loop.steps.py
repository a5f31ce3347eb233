i, = sch.get_loops("B")
b, = sch.get_child_blocks(i)
sch.annotate(b, "found", 1)
