# Columns are loaded by rows and shuffled; but not those that change meanwhile, or may not exist.
. ./lower.bash
. ../emit/build.bash
for cpu in x86-64 haswell znver5; do
    tirsched transposes.py -f '*' -e 'sch.vectorize(sch.get_loops("B")[-1])' --verify-native -t "llvm -mcpu=$cpu" -o "$SCRATCH/out.py"
    tirsched emit "$SCRATCH/out.py" -t "llvm -mcpu=$cpu" -o "$SCRATCH/kernels.c" --header "$SCRATCH/kernels.h"
    build transposes transposes.c "$SCRATCH/kernels.c"
    "$SCRATCH/transposes"
done
tirsched emit "$SCRATCH/out.py" --lang tir -t 'llvm -mcpu=znver5' |
    awk '/ def / { sub(/\(.*/, ""); name = $2; names[++count] = name } /column[_0-9]*:/ { columns[name]++ }
         END { for (i = 1; i <= count; i++) print names[i], columns[names[i]] + 0 }'
lowered_body "$SCRATCH/out.py" -f square
lower running
# A guard on the columns becomes their bound, and plain loops that transpose need no step.
lower planes | grep -E '^ *(for|if) |column:'
