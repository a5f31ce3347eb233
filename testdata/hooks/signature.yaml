hooks:
  npu:
    steps:
      - transform_layout: {block: C, buffer: A, index_map: "lambda i: (i // 4, i % 4)"}
