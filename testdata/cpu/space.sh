tirsched space matmul.py --rules default -t 'llvm -mcpu=znver3' -o "$SCRATCH/traces" --count 8 >/dev/null
for trace in "$SCRATCH"/traces/*.py
do
    tirsched matmul.py -r "$trace" --verify | cksum
done | sort -u | wc -l
