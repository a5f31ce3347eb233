sch.approximate("B")
