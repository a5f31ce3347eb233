cp tuned.trace.py "$SCRATCH/t.py"
. ../recipes/steps.bash
tirsched input.py -r t.py -o want.py
for first in yaml json py; do
    tirsched convert t.py -o a.$first
    tirsched input.py -r a.$first | cmp - want.py
    for second in yaml json py; do
        tirsched convert a.$first --to $second | tirsched convert --to py | cmp - t.py
    done
done
cat a.yaml
cut -c 1-110 a.json
echo '== an edited decision takes effect'
sed 's/decision: \[2, 4\]/decision: [4, 2]/' a.yaml | tirsched input.py -r - | grep -m 1 'for i_0'

convert() {
    echo "== $1"
    cat >"$2"
    shift
    tirsched convert "$@" 2>&1 | grep -v '^ *[0-9]* |\|^#\|^def'
    echo "[exit ${PIPESTATUS[0]}]"
}
convert 'a recipe is expanded' r.yaml --to py -D by=5 <<'YAML'
define:
  tile: [{split: {loop: j, factors: [null, $by], as: [o, i]}}]
steps: [{get_loops: {block: D, as: [_, j]}}, {use: tile}, {unroll: i}]
YAML
convert 'several functions; the classic dialect' r.yaml --to py --dialect classic <<'YAML'
functions: {f: [{compute_inline: B}], g: [{compute_inline: C}]}
YAML
convert 'one of them' r.yaml --to yaml -f g <<'YAML'
functions: {f: [{compute_inline: B}], g: [{compute_inline: C}]}
YAML
convert 'typed values' t.py --to yaml <<'PY'
b = sch.get_sblock("no")
sch.annotate(b, "null", [T.int64(1), "64", "$x", float("inf"), {"a": n + 1}])
sch.transform_layout(b, "C", lambda i: (i // 4, i % 4), pad_value=T.int32(0))
PY
convert 'a selector stays one' r.yaml --to py <<<'- unroll: C.k'
convert 'optional is lost' r.yaml --to json <<<'- {compute_inline: C, optional: true}'
convert 'rules need the IR' r.yaml --to py <<<'rules: [default]'
convert 'so do globs' r.yaml --to py <<<'functions: {"f*": []}'
convert 'and the main block' r.yaml --to py <<<'- compute_inline: main'
convert 'and results that are not counted' t.py --to yaml <<<'sch.fuse(*sch.get_loops("D"))'
convert 'a wrong type' t.py --to yaml <<<'sch.split("D.i", [None, [2]])'
convert 'an unbound variable' t.py --to yaml <<<'sch.split("D.i", [None, v3])'

echo '== what only the step would refuse survives a round trip'
round_trip() {
    cat >t.py
    tirsched convert t.py --to "$1" | tirsched convert --to py | cmp - <(tirsched convert t.py --to py)
}
round_trip json <<<'sch.annotate_buffer_access("C", 0, "load", lambda i, j: [i, j])'
round_trip yaml <<<"sch.get_sblock('C', func_name='$(printf 'f%.0s' {1..2000})')"
round_trip json <<<'sch.transform_block_layout("C", lambda i: i // 9777777777777777777)'
round_trip yaml <<<'v = sch.sample_categorical([0], [1]); sch.rolling_buffer("C", v + 0)'
convert 'no block among blocks' t.py --to yaml <<<'sch.blockize(["C", None])'
