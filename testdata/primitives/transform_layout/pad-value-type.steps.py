sch.transform_layout("B", ("write", 0), lambda i: (i // 4, i % 4), pad_value=T.int32(0))
