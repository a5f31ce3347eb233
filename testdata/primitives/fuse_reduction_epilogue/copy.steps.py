sch.fuse_reduction_epilogue("Best", "Out")
