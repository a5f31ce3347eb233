functions:
  double:
    steps:
      - split: {loop: B.i, factors: [null, 4], as: [outer, inner]}
      - vectorize: inner
