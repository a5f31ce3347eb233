hooks:
  npu: {step: []}
