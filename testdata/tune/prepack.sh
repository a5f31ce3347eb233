# Times without the packing of constants are a series of their own, for the same constants.
cp ../cpu/weights.py "$SCRATCH"
. setup.bash
applied() {
    tirsched "$@" -t llvm --rules default --report -o /dev/null 2>&1 | grep -v '^ *[0-9]* |' | sed 's/:[0-9]* (.*//; s/ (.*//'
}
tune weights.py --database packed --trials 3 --prepack
grep -o '"conditions":"[^"]*"' packed/tirsched.jsonl | uniq -c | sed 's/^ *//'
applied weights.py --database packed --prepack --verify
echo '== not without the flag, nor for other constants'
applied weights.py --database packed
sed 's/\[1\]/[0, 1]/' weights.py >both.py
applied both.py --database packed --prepack
echo '== each run takes its own'
tune weights.py --database plain --trials 1 >/dev/null
applied weights.py --database packed --database plain
applied weights.py --database packed --database plain --prepack
