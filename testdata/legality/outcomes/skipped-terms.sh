# Reductions that skip terms with an `if` are cached and decomposed in silence, for all sizes.
for function in padded argmax; do
    tirsched skipped-terms.py -f $function --werror --verify --stat -e '
x, r = sch.get_loops("Y")
sch.reverse_compute_at(sch.cache_write("Y", 0, "local"), x)
sch.decompose_reduction("Y", r)'
done
# The order of an argmax's terms still counts.
tirsched skipped-terms.py -f argmax -o /dev/null -e '
a, b = sch.split(sch.get_loops("Y")[1], [None, 2])
sch.reorder(b, a)
sch.decompose_reduction("Y", b)' 2>&1 | head -n 1
