copy_in, copy_back = sch.cache_inplace("A", 0, "local")
