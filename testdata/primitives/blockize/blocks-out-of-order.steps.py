sch.blockize([sch.get_sblock("C"), sch.get_sblock("B")])
