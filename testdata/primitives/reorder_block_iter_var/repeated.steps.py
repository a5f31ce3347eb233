sch.reorder_block_iter_var("B", [1, 1])
