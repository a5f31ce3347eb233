. ./steps.bash
steps 'by name, by position, from the end, by axis' <<'YAML'
- parallel: C.i
- unroll: C.1
- vectorize: D.-1
- unroll: C.vk
YAML
steps 'the parts of a split have the names that are printed' <<'YAML'
- split: {loop: D.j, factors: [null, 5]}
- reorder: [D.j_0, D.i]
YAML
steps 'the main block' <<<'- unroll: main.-1'
mistake 'no such loop' <<<'- unroll: C.x'
mistake 'no such position' <<<'- unroll: C.3'
mistake 'a block for a loop' <<<'- unroll: C'
mistake 'a loop for a block' <<<'- compute_inline: C.i'
mistake 'a name that nothing binds' <<<'- unroll: i'
mistake 'a dead name' <<'YAML'
- get_loops: {block: D, as: [i, j]}
- fuse: [i, j]
- unroll: j
YAML
ir=names.py
steps 'repeated names count from 1' <<'YAML'
- unroll: fill#1.i
- parallel: fill#2.0
YAML
mistake 'and must be told apart' <<<'- unroll: fill.i'
mistake 'there is no third' <<<'- unroll: fill#3.0'
steps 'the longest name that exists wins' <<'YAML'
- unroll: net.i.k
- annotate: {block_or_loop: net.i, ann_key: a, ann_val: 1}
- parallel: net.0
YAML
steps 'no is a name' <<'YAML'
- get_loops: {block: no}
- unroll: no.no
YAML
mistake 'a misspelt name' <<<'- get_loops: fil'
