i, = sch.get_loops("B")
sch.decompose_padding("B", i)
