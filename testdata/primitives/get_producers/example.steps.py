b, = sch.get_producers("C")
sch.compute_inline(b)
