sch.widen_indices()
