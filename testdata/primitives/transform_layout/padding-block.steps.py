io, ii = sch.split(sch.get_loops("B")[0], [None, 5])
sch.transform_layout("B", ("write", 0), lambda i: ((i + 1) // 4, (i + 1) % 4), pad_value=lambda a, b: T.Cast("float32", b))
