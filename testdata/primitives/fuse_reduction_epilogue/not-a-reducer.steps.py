sch.fuse_reduction_epilogue("S", "D")
