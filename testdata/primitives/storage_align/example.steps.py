sch.storage_align("B", 0, axis=0, factor=8, offset=1)
