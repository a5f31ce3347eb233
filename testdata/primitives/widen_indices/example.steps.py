sch.widen_indices()
sch.fuse(*sch.get_loops("B"))
