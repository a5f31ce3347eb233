sch.cache_write("B", 0, "shared", consumer_blocks=["C"])
