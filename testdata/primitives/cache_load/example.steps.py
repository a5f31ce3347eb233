sch.cache_load("C", 1)
