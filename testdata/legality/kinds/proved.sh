# The sizes are symbolic or large, so silence here comes from a proof and not from a run.
. ./judge.bash
judge row_sum "_, k = sch.split('sum.k', [None, 8]); sch.rfactor(k, 1)"
judge row_sum "k0, k1 = sch.split('sum.k', [None, 16]); sch.decompose_reduction('sum', k0); sch.loop_partition(k0, [3, None])"
judge row_sum "sch.fuse('sum.i', 'sum.k')"
judge peak_at "_, k = sch.split('peak.k', [None, 4]); sch.rfactor(k, 0)"
judge flatten "sch.transform_block_layout('flat', lambda i, j: (i, j)); sch.split(sch.fuse(*sch.get_loops('flat')), [None, 32])"
judge inner_part "sch.split('part.i', [None, 4])"
judge every_third "sch.reverse_compute_at('pick', 'half.i')"
judge flipped_product "sch.reverse_compute_inline('flip')"
judge sparse_rows "sch.split('term.k', [None, 4])"
judge interior "sch.fuse('shift.i', 'shift.j')"
judge tall_blur "o, y = sch.split_tail('blur.y', [None, 64], 'shift_inwards'); sch.parallel(o); sch.compute_at('twice', y); sch.store_at('twice', o); sch.fold_storage('twice', 0, 3)"
judge until_negative "sch.parallel('copy.i')"
judge spread "" --rules gpu.LowBatchGEMV -t cuda --require-scheduled
judge row_sum "_, k = sch.split('sum.k', [None, 14]); sch.loop_partition(k, [8, None])"
tiles="i0, i1 = sch.split('double.i', [4, None]); j0, j1 = sch.split('double.j', [None, 176]); sch.reorder(j0, i0, i1)"
judge wide_rows "$tiles; sch.loop_partition(j1, [160, None])"
judge wide_rows "$tiles; sch.fuse(j0, i0); sch.split(sch.loop_partition(j1, [160, None])[0], [None, 32])"
