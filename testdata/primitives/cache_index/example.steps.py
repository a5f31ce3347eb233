sch.cache_index("B", "global")
