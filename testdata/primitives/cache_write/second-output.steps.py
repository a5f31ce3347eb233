sch.cache_write("pair", "D", "local")
