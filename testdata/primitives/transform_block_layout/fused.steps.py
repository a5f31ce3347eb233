sch.transform_block_layout("B", lambda i, j: (i * 3 + j,))
