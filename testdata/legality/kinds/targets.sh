# What a finished kernel asks of its target.
. ./judge.bash
rows="sch.bind('sum.i', 'blockIdx.x')"
judge row_sum "$rows; sch.bind('sum.k', 'threadIdx.z')" -t cuda
judge row_sum "$rows; sch.bind('sum.k', 'threadIdx.x')" -t cuda
judge row_sum "$rows" -t llvm
judge row_sum "sch.parallel('sum.i'); sch.bind('sum.k', 'threadIdx.x')" -t cuda
judge row_sum "sch.unroll('sum.i')" -t llvm
judge row_sum "sch.split('sum.k', [None, 7])" -t metal
judge row_sum "$rows; copy = sch.cache_read('sum', 0, 'shared'); sch.compute_at(copy, 'sum.i')
sch.bind(sch.split(sch.get_loops(copy)[-1], [None, 10])[1], 'threadIdx.x'); sch.bind('sum.k', 'threadIdx.x')" -t cuda
# Two tiles of 32 by 8, of which one lies at a remainder by a symbolic size.
judge scores "" --rules gpu.Matmul -t 'opencl -max_shared_memory_per_block=2047' --require-scheduled
