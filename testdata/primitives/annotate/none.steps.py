sch.annotate("B", "level", None)
