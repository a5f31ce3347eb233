sch.transform_layout("B", "A", lambda i: (i // 4, i % 4), pad_value=1.0)
