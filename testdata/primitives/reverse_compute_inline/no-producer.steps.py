sch.reverse_compute_inline("B")
