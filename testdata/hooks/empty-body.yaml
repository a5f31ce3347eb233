target: cuda
hooks:
  npu: {}
rules: [gpu.Fallback]
