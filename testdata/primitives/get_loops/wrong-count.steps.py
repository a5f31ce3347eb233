i, j, k = sch.get_loops("B")
