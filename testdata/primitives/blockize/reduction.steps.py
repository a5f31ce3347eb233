i, k = sch.get_loops("S")
ko, ki = sch.split(k, [None, 4])
sch.reorder(ko, i)
sch.blockize(i)
