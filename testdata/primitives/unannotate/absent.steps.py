i, = sch.get_loops("B")
sch.unannotate(i, "pragma_unrol")
