sch.add_root_block()
sch.add_unit_loop("B")
