. ./steps.bash
steps 'a bare list; a lone argument; a step without any' <<'YAML'
- unroll: D.j
- enter_postproc
YAML
steps 'as and optional, among the keys and beside the step' <<'YAML'
- {fuse: [D.i, D.j], as: f}
- split: {loop: f, factors: [null, 4], as: [o, i], optional: false}
- vectorize: i
  optional: yes
YAML
steps 'a name for a list; an item of it; a list among loops' <<'YAML'
- get_loops: {block: C, as: all}
- parallel: all.0
- get_loops: {block: D, as: rest}
- fuse: rest
YAML
steps 'a tuple is a list; a lambda is a string' <<'YAML'
- transform_layout:
    block: C
    buffer: [write, 0]
    index_map: "lambda i, j: (j // 4, i, j % 4)"
    pad_value: 0.0
YAML
steps 'sampled values, and arithmetic on them' <<'YAML'
- sample_perfect_tile: {loop: D.i, n: 2, decision: [2, 4], as: tiles}
- split: {loop: D.i, factors: tiles}
- sample_categorical: {candidates: [1, 2], probs: [0.5, 0.5], decision: 1, as: w}
- split: {loop: D.j, factors: [null, w * 2]}
YAML
steps 'anchors and merges' <<'YAML'
- split: &by2 {loop: D.i, factors: [null, 2]}
- split: {<<: *by2, loop: D.j}
YAML
steps 'an empty recipe' </dev/null
steps 'null and None; no as a name and as a boolean' <<'YAML'
- split: {loop: D.i, factors: [None, 2], preserve_unit_iters: no, as: [no, yes]}
- split: {loop: yes, factors: [2, ~]}
- unroll: no
YAML
steps 'the value of an annotation is typed by its spelling' <<'YAML'
- annotate:
    block_or_loop: C
    ann_key: 64
    ann_val: [64, "64", 1.5, true, no, text, T.int64(3), !expr 2 * 3, {b: [1], a: x}]
YAML
grep sblock_attr out.py
steps 'an optional step may be refused, or select nothing' <<'YAML'
- {parallel: C.k, optional: true}
- {compute_inline: absent, optional: true}
- unroll: D.j
YAML
mistake 'but --werror minds' --werror <<'YAML'
- {compute_inline: absent, optional: true}
YAML
