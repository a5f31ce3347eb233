target=(-t 'llvm -mcpu=haswell' --werror)
echo '== never by default'
tirsched winograd.py --rules default --fast-math --prepack "${target[@]}" --trace - -o /dev/null | grep -c winograd || true
for flag in --werror --prepack; do
    echo "== $flag"
    tirsched winograd.py --rules cpu.Winograd,default $flag "${target[@]}" --report --trace "$SCRATCH/trace.py" -o "$SCRATCH/out.py" 2>&1
    grep -oE 'tile=[0-9]|prefetch_over|layout_rewrite_preproc|sch.parallel' "$SCRATCH/trace.py" | xargs
    tirsched winograd.py -r "$SCRATCH/trace.py" | grep -v T.func_attr | diff - <(grep -v T.func_attr "$SCRATCH/out.py")
    tirsched verify --native winograd.py "$SCRATCH/out.py" --bind n=3 | cut -d: -f1,2
done
echo '== the filter is transformed apart'
tirsched emit "$SCRATCH/out.py" -f deep --prepack -o /dev/null --header - | grep -o '^int[^(]*'
tirsched run "$SCRATCH/out.py" -f deep --bind n=2 --prepack -o "$SCRATCH/once"
tirsched run "$SCRATCH/out.py" -f deep --bind n=2 -o "$SCRATCH/each-call"
diff -r "$SCRATCH/once" "$SCRATCH/each-call"
echo '== the loops'
tirsched winograd.py -f planes --rules cpu.Winograd "${target[@]}" --only-changed | grep -E '^ *for |with T.sblock\("S'
