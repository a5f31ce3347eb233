sch.cache_write("S", 0, "local")
