sch.transform_block_layout("B", lambda i, k: (i * 6 + k,))
