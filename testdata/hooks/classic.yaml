hooks:
  npu: {}
