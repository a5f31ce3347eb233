sch.cache_write("low", 0, "local")
