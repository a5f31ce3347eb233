sch.transform_block_layout("B", lambda i, k: (i, 5 - k))
