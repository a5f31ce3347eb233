hooks:
  npu: {}
  npu: {}
