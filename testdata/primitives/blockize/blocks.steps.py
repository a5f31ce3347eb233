sch.blockize([sch.get_sblock("B"), sch.get_sblock("C")])
