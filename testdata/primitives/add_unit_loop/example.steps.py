i, = sch.get_loops("B")
sch.add_unit_loop(i)
