sch.transform_block_layout("B", lambda i: (i // 2, i % 2))
