sch.allow_regrouping("S")
