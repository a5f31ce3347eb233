i, k = sch.get_loops("Y")
sch.tensorize(i, "dot_16x4_vnni")
