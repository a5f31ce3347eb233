sch.annotate("B", "level", 1)
sch.annotate("B", "level", 2)
