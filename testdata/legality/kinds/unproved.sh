# Each of these changes the result, at least once it is built, or may.
. ./judge.bash
judge tall_blur "sch.compute_at('twice', 'blur.y'); sch.store_root('twice'); sch.fold_storage('twice', 0, 2)"
judge through_view "sch.parallel('carry.i')"
judge until_negative "sch.reorder('copy.j', 'copy.i')"
judge until_negative "sch.vectorize('copy.i')"
judge until_negative "sch.unroll('copy.j')"
judge countdown "sch.split('tick.i', [None, 2])"
judge logged "sch.reorder('log.j', 'log.i')"
judge lagged "sch.reverse_compute_at('lag', 'twice.i')"
judge running_sum "sch.write_at('scan.i', 'scan', 0, 'global')"
judge with_scalar "sch.vectorize('square.i')"
judge in_pairs "sch.reindex('pair', ('read', 0))"
judge in_pairs "sch.transform_layout('pair', ('read', 0), lambda i: (i % 2, i // 2))"
