i, k = sch.get_loops("C")
sch.tensorize(i, "dot_4x4_i8i8s32_sdot")
