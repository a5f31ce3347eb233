sch.get_sblock("rot")
