sch.add_blocks()
