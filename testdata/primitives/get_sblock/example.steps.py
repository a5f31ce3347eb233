b = sch.get_sblock("B")
sch.annotate(b, "found", 1)
