sch.cache_index("B", "global", cse_thresh=2)
