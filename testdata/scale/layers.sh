# No layer of a residual chain repeats those before it, so twice the layers give twice the loads.
for count in 12 24; do
    ../../tests/bench/generate layers $count >"$SCRATCH/layers.py"
    tirsched "$SCRATCH/layers.py" --rules default -t 'llvm -mcpu=znver3' --report --werror -o "$SCRATCH/out.py"
    grep -E '^ *[A-Za-z_0-9]+\[.*\] = ' "$SCRATCH/out.py" | awk -F '[' '{ all += NF - 2; most = NF - 2 > most ? NF - 2 : most }
        END { print all " loads, at most " most " in a store" }'
done
../../tests/bench/generate layers 4 | tirsched - --rules default -t 'llvm -mcpu=znver3' --verify >/dev/null
