# With several rows in a thread block, TVM leaves out the barrier after their shared totals.
rows() {
    echo "$1 rows, $2:"
    tirsched barriers.py -t cuda -o /dev/null -e "
block, row = sch.split('total.i', [None, $1])
sch.reverse_compute_at('B', row)
sch.set_scope('total', 0, '$2')
sch.bind(block, 'blockIdx.x'); sch.bind(row, 'threadIdx.y')
sch.bind('total.k', 'threadIdx.x'); sch.bind(sch.get_loops('B')[-1], 'threadIdx.x')" 2>&1 |
        sed -n 's/.*\(warning\|error\): /  /p'
}
rows 4 shared
rows 4 local
rows 1 shared
