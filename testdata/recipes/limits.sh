# Past a limit, the run ends at once and says which.
. ./steps.bash
limit() {
    steps "$@" | sed -n '/^==/p; /^.exit/p; s/.*error: //p'
}
# chain COUNT FORMAT: a line for each number, given that number and the one before it.
chain() {
    awk -v count="$1" -v format="$2" 'BEGIN {
        for (i = 1; i <= count; i++) { line = format; gsub(/THIS/, i, line); gsub(/LAST/, i - 1, line); print line }
    }'
}
annotation() {
    echo "steps: [{annotate: {block_or_loop: C, ann_key: k, ann_val: $1}}]"
}
nested() {
    annotation "$(printf '[%.0s' $(seq "$1"))$(printf ']%.0s' $(seq "$1"))"
}
nested 64 | limit '64 lists'
nested 65 | limit '65 lists'
nested 101 | limit '101 lists'
{ echo 'params:' && echo '  a0: &a0 [1]' && chain 40 '  aTHIS: &aTHIS [*aLAST, *aLAST]'; } |
    limit 'aliases that double 40 times'
{ annotation '$a40' && echo 'params:' && echo '  a0: [1]' && chain 40 '  aTHIS: [$aLAST, $aLAST]'; } |
    limit 'parameters that double 40 times'
{ annotation '$a40' && echo 'params:' && echo '  a0: x' && chain 40 '  aTHIS: $aLAST$aLAST'; } |
    limit 'a text that doubles 40 times'
{ annotation '$a101' && echo 'params:' && echo '  a0: x' && chain 101 '  aTHIS: $aLAST'; } |
    limit '101 parameters in a chain'
{ echo 'steps: [{use: d40}]' && echo 'define:' && echo '  d0: []' && chain 40 '  dTHIS: [{use: dLAST}, {use: dLAST}]'; } |
    limit 'uses that double 40 times'
{ echo 'steps: [{use: d101}]' && echo 'define:' && echo '  d0: []' && chain 101 '  dTHIS: [{use: dLAST}]'; } |
    limit '101 uses in a chain'
for i in {1..101}; do echo "include: $((i + 1)).yaml" >$i.yaml; done
limit '101 includes in a chain' <<<'include: 1.yaml'
chain 400 '- add_unit_loop: D' | limit '400 more loops'

annotation "{$(printf 'k%.0s' {1..161}): 1}" | limit 'a long key'

script=t.py
limit 'a long range' <<<'x = list(range(10 ** 12))'
limit 'a long loop' <<<$'for i in range(20000):\n  for j in range(20000): pass'
{ echo 'x = "ab"' && chain 40 'x = x + x'; } | limit 'a string that doubles 40 times'
{ echo 'x = [1]' && chain 40 'x = x + x'; } | limit 'a list that doubles 40 times'
{ echo 'x = n' && chain 40 'x = x * x + x' && echo 'sch.annotate("out", "k", x)'; } |
    ir=module.py limit 'an expression that triples 40 times' -f row_scale
{ echo 'x = n' && echo 'for i in range(100000): x = x * n' && echo 'sch.annotate("out", "k", x)'; } |
    ir=module.py limit 'an expression 100,000 deep' -f row_scale
