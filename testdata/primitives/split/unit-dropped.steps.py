i, = sch.get_loops("B")
sch.split(i, [1, None], preserve_unit_iters=False)
