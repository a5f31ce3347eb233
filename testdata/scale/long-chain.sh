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

# Blocks that read their input twice would double the expression at every link.
sed -E 's/= (B[0-9]+)\[vi, vj\] .*/= T.max(\1[vi, vj], \1[vj, vi])/' chain.py >doubling.py
for target in cuda llvm; do
    tirsched doubling.py --rules default -t $target -o scheduled.py
    echo "$target: $(grep -c 'T.sblock("B' scheduled.py) blocks remain"
done
