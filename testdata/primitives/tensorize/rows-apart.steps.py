i, k = sch.get_loops("Y")
ko, ki = sch.split(k, [None, 4])
sch.reorder(ko, i)
sch.tensorize(i, "dot_4x4_i8i8s32_sdot")
