. ../recipes/steps.bash
script=log.json
# record WORKLOAD FACTOR SECONDS
record() {
    echo "[$1, [[[[\"GetSBlock\", [], [\"D\", \"main\"], [\"b0\"]], [\"GetLoops\", [\"b0\"], [], [\"l1\", \"l2\"]]," \
        "[\"SamplePerfectTile\", [\"l1\"], [2, 16], [\"v3\", \"v4\"]], [\"Split\", [\"l1\", \"v3\", \"v4\"], [1], [\"l5\", \"l6\"]]]," \
        "[[2, [$((8 / $2)), $2]]]], $3, {\"kind\": \"llvm\"}, [[\"TENSOR\", \"float32\", [8, 6]]]]]"
}
decided() {
    steps "$@" | grep -o '^==.*\|decision=.*]\|.*error.*\|.*note.*\|^.exit.*'
}
log() {
    record 0 1 '[0.003, 0.001]'
    record 0 2 '[0.0015]'
    record 0 4 '[10000000000.0]'
    echo
    record 0 8 null
}
record 0 4 null | decided 'a lone record'
log | decided 'the lowest mean wins'
log | decided 'the fourth' --record 4
log | decided 'there is no fifth' --record 5
{ log && record 1 4 '[0.5]'; } | decided 'two workloads'
{ record 0 1 null && record 0 2 '[]'; } | decided 'nothing measured'
{ log && record 0 1 '[1]' | cut -c 1-60; } | decided 'the last line cut short'
{ log && echo '["hash", "module"]'; } | decided 'a line of the workloads'
echo '== convert'
log | tirsched convert --record 3 --to yaml | grep decision
