i, k = sch.get_loops("Y")
sch.decompose_reduction("Y", i)
sch.tensorize(i, "dot_4x4_i8i8s32_sdot")
