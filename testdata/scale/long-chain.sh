# A long chain is inlined in rounds, which must give what inlining it link by link gives.
../../tests/bench/generate chain 70 >"$SCRATCH/chain.py"
cd "$SCRATCH"
for i in $(seq 69); do echo "sch.compute_inline('B$i')"; done >links.py
tirsched chain.py -r links.py -o inlined.py
for target in cuda llvm; do
    tirsched chain.py --rules default -t $target --trace trace.py -o scheduled.py
    echo "$target: $(grep -c compute_inline trace.py) blocks inlined"
    diff <(grep -o 'B0\[[^]]*\] +.*' inlined.py | cut -d']' -f2) \
        <(grep -o 'B0\[[^]]*\] +.*' scheduled.py | cut -d']' -f2)
    tirsched verify chain.py scheduled.py
done
