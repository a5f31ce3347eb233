sch.add_unit_loop("B")
