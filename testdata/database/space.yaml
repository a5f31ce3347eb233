functions:
  dense:
    steps:
      - cache_read: {block: dense, read_buffer_index: 1, storage_scope: global}
      - transform_layout: {block: w_global, buffer: [write, 0], index_map: "lambda k, j: (j // 8, k, j % 8)"}
      - sample_perfect_tile: {loop: dense.i, n: 2, decision: [8, 1], as: [outer, inner]}
      - split: {loop: dense.i, factors: [outer, inner]}
