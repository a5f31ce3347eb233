b = sch.get_sblock("B")
sch.compute_inline(b)
sch.get_loops(b)
