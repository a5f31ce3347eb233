. ./try.bash
tirsched input.py -r split.yaml --explain --dump-steps steps/all -o result.py
ls steps/all
tirsched diff steps/all/002.double.vectorize.py result.py -f double | grep "^[-+] " # only the mark is missing
echo '      - split: {loop: outer, factors: [null, 0]}' >>split.yaml
try tirsched input.py -r split.yaml --explain --dump-steps steps/refused | grep -E '^(step|\[exit)'
ls steps/refused
tirsched input.py -f double -e 'sch.parallel(sch.get_loops("B")[0])' --time -o result.py 2>&1 | cut -c 1-20 | sed 's/ *$//'
