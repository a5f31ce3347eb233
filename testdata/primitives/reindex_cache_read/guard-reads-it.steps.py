sch.reindex_cache_read("B", 0, "local", lambda i: (i // 4, i % 4))
