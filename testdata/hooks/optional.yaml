hooks:
  npu:
    steps:
      - {unroll: C.k, optional: true}
      - vectorize: C.i
