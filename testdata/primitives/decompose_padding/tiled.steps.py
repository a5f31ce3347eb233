i, = sch.get_loops("P")
outer, inner = sch.split(i, [2, 4])
sch.decompose_padding("P", inner)
