. ./steps.bash
ir=module.py
chooses() {
    printf 'when: %s\nsteps: [{annotate: {block_or_loop: out, ann_key: a, ann_val: 1}}]\n' "$1" >r.yaml
    tirsched module.py -r r.yaml -o out.py
    echo "$1 => $(marked)"
}
chooses '{}'
chooses '{kind: matmul}'
chooses '{kind: reduction}'
chooses '{kind: [injective, reduction]}'
chooses '{kind: other}'
chooses '{dtype: float16}'
chooses '{dtype: [int8, float32], kind: reduction}'
chooses '{extents: [16, 64, 32]}'
chooses '{extents: [null, null]}'
chooses '{extents: [symbolic, 8]}'
chooses '{extents: {out.i: {min: 12, max: 15}}}'
chooses '{extents: {out.i: {multiple_of: 8}}}'
chooses '{extents: {out.k: 32}}'
chooses '{extents: {absent.0: null}}'
steps 'several entries for one key, each tested when it is reached' <<'YAML'
functions:
  "*":
    - when: {extents: {out.-1: 32}}
      steps: [{split: {loop: out.-1, factors: [null, 8]}}]
    - when: {extents: {out.-1: 8}, kind: [matmul, injective]}
      steps: [{unroll: out.-1}]
YAML
mistake 'an unknown kind' <<<'{when: {kind: conv}, steps: []}'
mistake 'an unknown type' <<<'{when: {dtype: half}, steps: []}'
mistake 'an unknown test' <<<'{when: {extents: [{least: 4}]}, steps: []}'
mistake 'nothing to guard' <<<'when: {kind: matmul}'
