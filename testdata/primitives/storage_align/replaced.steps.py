sch.storage_align("B", 0, 0, 8, 1)
sch.storage_align("B", 0, -2, 16, 2)
