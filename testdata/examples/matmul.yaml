params: {tile: 16}
steps:
  - split: {loop: C.j, factors: [null, $tile], as: [jo, ji]}
  - reorder: [jo, C.k, ji]
  - parallel: C.i
  - vectorize: ji
