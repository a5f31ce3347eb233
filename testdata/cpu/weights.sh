# Only --prepack moves the packing out, and emit then makes a function of it.
. ../emit/build.bash
rules=(--rules default -t 'llvm -mcpu=haswell' --werror)
tirsched weights.py "${rules[@]}" | grep -c layout_rewrite_preproc || true
tirsched weights.py "${rules[@]}" --prepack --verify --trace "$SCRATCH/trace.py" -o "$SCRATCH/packed.py"
grep -oE 'layout_rewrite_preproc|prefetch_over' "$SCRATCH/trace.py"
tirsched weights.py -r "$SCRATCH/trace.py" | grep -v T.func_attr | diff - <(grep -v T.func_attr "$SCRATCH/packed.py")
tirsched emit weights.py "${rules[@]}" --prepack -o "$SCRATCH/dense.c" --header "$SCRATCH/dense.h"
grep '^int' "$SCRATCH/dense.h"
build weights weights.c "$SCRATCH/dense.c"
"$SCRATCH/weights"
# A stage whose parameter is read elsewhere too stays in the kernel.
sed 's/+ X\[vi, vk\]/+ W[0, 0] * X[vi, vk]/' "$SCRATCH/packed.py" | tirsched emit - --prepack 2>/dev/null | grep -c '^int tir_'
# run and bench pack once themselves, on the stage that a recipe made too.
tirsched run weights.py "${rules[@]}" --prepack -o "$SCRATCH/ruled"
tirsched run "$SCRATCH/packed.py" --prepack -o "$SCRATCH/ready"
tirsched run "$SCRATCH/packed.py" -o "$SCRATCH/each-call"
diff -r "$SCRATCH/ruled" "$SCRATCH/ready" && diff -r "$SCRATCH/ready" "$SCRATCH/each-call" && ls "$SCRATCH/ready"
tirsched bench weights.py "${rules[@]}" --prepack --threads 1 --format csv | cut -d, -f1,2
