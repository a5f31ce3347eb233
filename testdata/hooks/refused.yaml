hooks:
  npu:
    steps:
      - unroll: C.i
      - compute_inline: C
