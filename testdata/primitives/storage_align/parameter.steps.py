sch.storage_align("C", 0, 0, 8, 1)
