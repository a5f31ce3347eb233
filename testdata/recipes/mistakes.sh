. ./steps.bash
echo '=== Exit 2: the recipe cannot be read'
steps 'a misspelt step' <<<'- spilt: {loop: C.i, factors: [null, 2]}'
mistake 'a misspelt key' <<<'- split: {loop: C.i, factor: [null, 2]}'
mistake 'a misspelt top-level key' <<<'step: []'
mistake 'a missing key' <<<'- split: {loop: C.i}'
mistake 'a repeated key' <<<'- split: {loop: C.i, loop: C.j, factors: [null, 2]}'
mistake 'as, twice' <<<'- {fuse: {loops: [D.i, D.j], as: a}, as: b}'
mistake 'one name for two results' <<<'- get_loops: {block: D, as: [i, i]}'
mistake 'as without a result' <<<'- {unroll: D.i, as: u}'
mistake 'a quoted number' <<<'- split: {loop: C.i, factors: [null, "2"]}'
mistake 'a float for an integer' <<<'- split: {loop: C.i, factors: [null, 2.5]}'
mistake 'a number for a list' <<<'- split: {loop: C.i, factors: 2}'
mistake 'a word for a number' <<<'- rfactor: {loop: C.k, factor_axis: last}'
mistake 'optional hides no wrong type' <<<'- {split: {loop: C.i, factors: [null, two]}, optional: true}'
mistake 'a lambda cut at its commas' <<<'- transform_block_layout: {block: D, index_map: lambda i, j: (j, i)}'
mistake 'a lambda in a block mapping' <<'YAML'
- transform_block_layout:
    block: D
    index_map: lambda i, j: (j, i)
YAML
mistake 'a lambda that is no Python' <<<'- transform_block_layout: {block: D, index_map: "lambda i, j: (j, i"}'
mistake 'a call for a lambda' <<<'- transform_block_layout: {block: D, index_map: "maps.swap(1)"}'
mistake 'keys that are not indented' <<'YAML'
- split:
  loop: C.i
  factors: [null, 2]
YAML
mistake 'two steps in one item' <<'YAML'
- unroll: C.k
  parallel: C.i
YAML
mistake 'steps without dashes' <<'YAML'
steps:
  unroll: C.k
YAML
mistake 'a step at the top' <<<'unroll: C.k'
mistake 'a tab' <<<$'steps:\n\t- unroll: C.k'
mistake 'an open bracket' <<<'- reorder: [C.j, C.i'
mistake 'two documents' <<<$'- unroll: C.k\n---\n- unroll: D.j'
mistake 'an unknown rule' <<<'rules: [gpu.Matmull]'
mistake 'an unknown target' <<<'target: cdua'
mistake 'plain text' <<<'split the loop i'
echo '=== Exit 3: a step is refused'
steps 'a bad value of the right type' <<<'- split: {loop: C.i, factors: [null, 0]}'
mistake 'an unknown scope' <<<'- cache_write: {block: C, write_buffer_index: 0, storage_scope: cloud}'
mistake 'too few names' <<<'- get_loops: {block: C, as: [i, j]}'
echo '=== Nothing is written'
ls out.py 2>/dev/null || echo 'no out.py'
