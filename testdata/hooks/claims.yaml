hooks:
  npu:
    steps:
      - unroll: C.i
  idle: {}
