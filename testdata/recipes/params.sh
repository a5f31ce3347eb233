. ./steps.bash
cat >tile.yaml <<'YAML'
params: {tile: 2, block: D, factors: [null, $tile]}
steps:
  - split: {loop: $block.i, factors: $factors}
  - split: {loop: "${block}.j", factors: [null, $tile * 2]}
  - annotate: {block_or_loop: $block, ann_key: price, ann_val: "$$$tile"}
YAML
steps 'whole values, parts of a text, and $$' <tile.yaml
steps '-D overrides' -D tile=4 -D block=C <tile.yaml
steps '-D takes a list' -D 'factors=[2, 2, null]' <tile.yaml | grep '==\|2, 2'
steps '-D needs no declaration' -D loop=D.j <<<'- unroll: $loop'
mistake 'a -D that nothing uses' -D tiles=4 <tile.yaml
mistake 'a -D of the wrong type' -D tile=1.5 <tile.yaml
mistake 'a -D without a value' -D tile <tile.yaml
mistake 'undefined' <<<'{params: {tile: 2}, steps: [{unroll: $tyle}]}'
mistake 'defined by itself' <<<'{params: {a: $b, b: [$a]}, steps: [{unroll: $a}]}'
mistake 'a list in a text' <<<'{params: {a: [1]}, steps: [{unroll: C.$a}]}'
