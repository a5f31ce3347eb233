params: {tiles: [2, 3, 4, 5, 6, 7, 8], probs: [1, 1, 1, 1, 1, 1, 1]}
steps:
  - sample_categorical: {candidates: $tiles, probs: $probs, decision: 0, as: tile}
  - split: {loop: B.i, factors: [null, tile]}
