sch.cache_read("B", 1, "local")
