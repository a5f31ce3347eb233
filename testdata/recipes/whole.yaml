target: llvm
params: {tile: 4}
functions:
  main:
    steps:
      - get_loops: {block: C, as: [i, j, k]}
      - split: {loop: i, factors: [null, 2], as: [io, ii]}
      - split: {loop: C.j, factors: [null, $tile], as: [jo, ji]}
      - reorder: [jo, io, k, ii, ji]
      - vectorize: ji
      - annotate: {block_or_loop: io, ann_key: pragma_auto_unroll_max_step, ann_val: 64}
      - {parallel: k, optional: true}
rules: [default]
