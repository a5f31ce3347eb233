sch.set_scope("C", 0, "shared")
