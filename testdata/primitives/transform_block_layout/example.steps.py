sch.transform_block_layout("B", lambda i, j: (j, i // 4, i % 4))
