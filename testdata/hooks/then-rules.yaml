hooks:
  npu:
    target: cuda
    steps:
      - annotate: {block_or_loop: C, ann_key: seen, ann_val: 1}
    rules: [gpu.Matmul, gpu.Fallback]
