# Records that round otherwise are a series of their own, for those who name the rule.
cp ../cpu/winograd.py "$SCRATCH"
. setup.bash
applied() {
    tirsched winograd.py -f planes "$@" -t llvm --report -o /dev/null 2>&1 | grep -v '^ *[0-9]* |' | sed 's/:[0-9]* (.*//; s/ (.*//'
}
tune winograd.py -f planes --rules cpu.Winograd,default --database fewer --trials 3
grep -o '"conditions":"[^"]*"' fewer/tirsched.jsonl | uniq -c | sed 's/^ *//'
tune winograd.py -f planes --database plain --trials 1 >/dev/null
for rules in default cpu.Winograd,default; do
    echo "== $rules"
    applied --rules $rules --database fewer
    applied --rules $rules --database plain
    applied --rules $rules --database fewer --database plain
done
