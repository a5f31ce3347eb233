# The sizes are int64 and the constants int32. Where they would meet on a thread axis or in a
# reduction across threads, the rule widens all indices; elsewhere TVM can replay its trace.
for name in centred dense one_row doubled; do
    tirsched index-widths.py -f $name --rules default -t cuda --report --werror --verify --only-changed \
        --trace "$SCRATCH/trace.py" -o "$SCRATCH/out.py" 2>&1 | sed 's/ (.*//'
    echo "  widened $(grep -c widen_indices "$SCRATCH/trace.py") times; int32 threads: $(grep -c 'thread_binding([0-9]' "$SCRATCH/out.py")"
    tirsched index-widths.py -f $name -r "$SCRATCH/trace.py" --only-changed | diff -I is_scheduled - "$SCRATCH/out.py"
done

# One thread block would keep the sums of all rows.
tirsched index-widths.py -f padded_sums --rules gpu.GeneralReduction -t cuda --report -o /dev/null 2>&1
