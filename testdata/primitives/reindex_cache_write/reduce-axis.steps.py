sch.reindex_cache_write("S", 0, "local", lambda i, k: (i, k))
