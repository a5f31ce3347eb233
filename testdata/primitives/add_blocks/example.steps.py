rows, cells = sch.add_blocks()
(i,) = sch.get_loops(rows)
sch.parallel(i)
