c, = sch.get_consumers("B")
sch.reverse_compute_inline(c)
