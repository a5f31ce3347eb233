hooks:
  npu:
    steps:
      - get_loops: {block: C, as: [only]}
functions:
  tagged:
    steps:
      - unroll: only
