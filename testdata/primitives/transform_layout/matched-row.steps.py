sch.transform_layout("B", ("write", 0), lambda i, j: (i // 2, i % 2, j))
