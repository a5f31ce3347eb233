i, = sch.get_loops("P")
sch.decompose_padding("P", i)
