params: {tile: 4}
hooks:
  npu: &tiled
    steps:
      - split: {loop: C.i, factors: [null, $tile], as: [outer, inner]}
  dsp: *tiled
functions:
  zeta:
    steps:
      - unroll: C.1
