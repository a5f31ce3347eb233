target: cuda
steps:
  - prefetch: {buffer: A, loop: C.i}
