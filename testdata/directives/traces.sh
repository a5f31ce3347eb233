# Which instructions each kind of directive leaves in the trace.
for name in levels/lineage compute_root/from-tiles store_at/parallel-strips store_at/symbolic \
    fold_storage/backward storage/reorder storage/align storage/stack storage/texture bounds/bound \
    bounds/align-bounds wrappers/wrap wrappers/wrap-again wrappers/clone notes/estimate notes/memoize \
    async/middle-stage tails/auto tails/divides compute_with/equal compute_with/mixed-ends \
    prefetch/guard concurrency/atomic-parallel concurrency/races; do
    input=$name.py
    [ -f "$input" ] || input=${name%/*}/input.py
    echo "$name"
    tirsched "$input" -r "$name.yaml" --trace - -o /dev/null 2>/dev/null | grep 'sch\.' | grep -v 'sch\.get_'
done

echo "as JSON"
tirsched store_at/input.py -r store_at/slides.yaml --trace "$SCRATCH/trace.json" -o /dev/null
grep -o '"tirsched\.[a-z_]*"' "$SCRATCH/trace.json"
