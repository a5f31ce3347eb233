sch.transform_block_layout("B", lambda i, k: (k // 2, i, k % 2))
