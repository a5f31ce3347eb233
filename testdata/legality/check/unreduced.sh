# TVM builds these reductions with no step that combines the threads, or with an init that is skipped.
across_threads() {
    local rows='sch.fuse(*rows)'
    [ -z "${3-}" ] || rows='rows[0]'
    echo "$1${2:+, after $2}:"
    tirsched unreduced.py -f "$1" -t cuda -o /dev/null -e "${2-}
*rows, k = sch.get_loops('B')
sch.bind(sch.split(k, [None, 16])[1], 'threadIdx.x')
sch.bind($rows, 'blockIdx.x')" 2>&1 | sed -n 's/.*\(warning\|error\): /  /p'
}
across_threads causal
across_threads late_start
across_threads full
across_threads full "sch.bind(sch.split(sch.get_loops('B')[0], [None, 2])[1], 'vthread.x')" outermost
across_threads batched
across_threads batched 'sch.widen_indices()'
tirsched check unreduced.py -f even_rows -f of_calls -f scaled_in_place 2>&1 | sed -n 's/.*warning: //p'
tirsched emit unreduced.py -f scaled_in_place -t cuda --werror -o /dev/null

# It drops a single guard from the store of the result, so steps leave two; check warns of one.
tirsched unreduced.py -f full --only-changed -o "$SCRATCH/tail.py" --verify -e "
i, k = sch.get_loops('B')
block, row = sch.split(i, [None, 5])
sch.bind(block, 'blockIdx.x'); sch.bind(row, 'threadIdx.y'); sch.bind(k, 'threadIdx.x')"
grep -o 'T.where.*' "$SCRATCH/tail.py"
tirsched check "$SCRATCH/tail.py" --werror
sed 's/ and k < 24//' "$SCRATCH/tail.py" | tirsched check - 2>&1 | sed -n 's/.*warning: //p'
