sch.storage_align("B", 0, 2, 8, 1)
