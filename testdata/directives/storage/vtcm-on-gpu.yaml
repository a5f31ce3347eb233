target: cuda
steps:
  - store_in: {block: P, memory: vtcm}
