# Right as TensorIR, but not once TVM has built them.
. ./judge.bash
judge mirrored "sch.transform_layout('mirror', ('write', 0), lambda i: (i % 4, i // 4))"
judge viewed "sch.storage_align('fill', 0, 0, 8, 1)"
judge twice_over "sch.cache_read('step', 0, 'global'); sch.cache_write('step', 0, 'global')"
judge byte_dot "sch.tensorize('dot.j', 'dot_16x4_avx512')"
judge byte_dot "sch.tensorize('dot.j', 'dot_16x4_vnni')"
judge from_second "sch.cache_read('copy', 0, 'global')"
tirsched check kernels.py -f viewed 2>&1 | head -n 1
