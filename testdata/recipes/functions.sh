. ./steps.bash
ir=module.py
steps 'every entry that matches runs, in file order' <<'YAML'
functions:
  row_*:
    steps: [{split: {loop: out.1, factors: [null, 4], as: [o, i]}}]
  row_scale: [{vectorize: i}]
steps: [{parallel: out.0}]
YAML
marked
steps '-f narrows them' -f 'row_s?m' <<<'- parallel: out.0'
marked
steps 'queries and skipped steps leave no mark' <<'YAML'
functions:
  dense: [{get_loops: out}]
  row_sum: [{annotate: {block_or_loop: out, ann_key: a, ann_val: 1}}]
  row_scale: [{compute_inline: none, optional: true}]
YAML
marked
steps 'the rules take what is not marked' --report <<'YAML' | grep -v '^  '
target: cuda
functions:
  dense: [{annotate: {block_or_loop: out, ann_key: a, ann_val: 1}}]
  row_sum: {mark: false, steps: [{annotate: {block_or_loop: out, ann_key: a, ann_val: 1}}]}
rules: [gpu.Fallback]
YAML
grep -c blockIdx out.py
echo '== -t overrides the target'
steps '' -t cuda -f row_scale <<<'{target: llvm, rules: default}' | grep -c bind
steps 'a target may be a mapping' -f row_scale <<'YAML' | grep '==\|split'
target: {kind: cuda, max_num_threads: 128}
rules: [gpu.Fallback]
YAML
mistake 'a key that matches nothing' <<<'functions: {dens: [{parallel: out.0}]}'
mistake 'a glob that matches nothing' <<<'functions: {"conv*": []}'
mistake 'a glob needs quotes if it starts with a star' <<<'functions: {*_sum: []}'
mistake 'rules without a target' <<<'rules: [default]'
echo '== traces and -e never mark'
tirsched module.py -f dense -e 'sch.parallel(sch.get_loops("out")[0])' -o out.py
marked
