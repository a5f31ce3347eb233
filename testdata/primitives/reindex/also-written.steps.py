sch.reindex("A", ("read", 0))
