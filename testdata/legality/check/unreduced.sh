# TVM builds these reductions with no step that combines the threads, or with an init that is skipped.
across_threads() {
    echo "$1${2:+, after $2}:"
    tirsched unreduced.py -f "$1" -t cuda -o /dev/null -e "${2-}
*rows, k = sch.get_loops('B')
sch.bind(sch.split(k, [None, 16])[1], 'threadIdx.x')
sch.bind(sch.fuse(*rows), 'blockIdx.x')" 2>&1 | sed -n 's/.*\(warning\|error\): /  /p'
}
across_threads causal
across_threads late_start
across_threads full
across_threads batched
across_threads batched 'sch.widen_indices()'
tirsched check unreduced.py -f even_rows -f of_calls -f scaled_in_place 2>&1 | sed -n 's/.*warning: //p'
tirsched emit unreduced.py -f scaled_in_place -t cuda --werror -o /dev/null
