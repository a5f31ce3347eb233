target: llvm
steps:
  - store_in: {block: P, memory: gpu_shared}
