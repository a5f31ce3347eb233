sch.cache_write("S", 1, "local")
