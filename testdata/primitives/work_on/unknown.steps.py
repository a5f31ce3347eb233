sch.work_on("negat")
