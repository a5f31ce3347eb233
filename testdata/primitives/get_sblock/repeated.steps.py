sch.get_sblock("B")
