sch.cache_load("C", 2)
