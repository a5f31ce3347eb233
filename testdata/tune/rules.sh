# The rules' spaces. Equal kernels are tuned once, and every record replays on each of them.
. setup.bash
each_record_verifies() {
    mkdir -p one
    while read -r line; do
        echo "$line" >one/tirsched.jsonl
        tirsched "${@:2}" -t llvm --database one --require-scheduled --verify -o /dev/null 2>&1 && echo ok
    done <"$1/tirsched.jsonl" | xargs
}
tune model.py --database db --trials 5
each_record_verifies db model.py -f dense -f renamed
tirsched model.py -t llvm --database db --rules default --report -o /dev/null 2>&1 | cut -d'(' -f1
echo '== symbolic sizes are tuned at one value, and right at all'
tune rows.py --database sized --trials 3
tune rows.py --database sized --trials 3 --bind n=100 --fast-math
grep -o '"conditions":"[^"]*"' sized/tirsched.jsonl | uniq -c | sed 's/^ *//'
each_record_verifies sized rows.py
echo '== only --fast-math approximates, whatever was tuned'
tirsched rows.py -t llvm --database sized | grep -c 'T.exp'
tirsched rows.py -t llvm --database sized --fast-math | grep -c 'T.exp' || true
