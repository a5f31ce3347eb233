# The caches are right, but not proved. The fault is the last step's.
- decompose_reduction: {block: argmax, loop: argmax.i}
- cache_inplace: {block: argmax_update, read_buffer_index: 0, storage_scope: shared}
- cache_inplace: {block: argmax_update, read_buffer_index: 0, storage_scope: local}
- bound: {block: B, axis: 0, min: 1, extent: 7}
