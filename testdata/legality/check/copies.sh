# Copies from which TVM builds something else.
steps() {
    echo "$2:"
    tirsched copies.py -f "$1" -o /dev/null -e "$3" 2>&1 | sed -n 's/.*\(warning\|error\): /  /p'
}
fetch="sch.reverse_compute_inline('C'); i, j = sch.get_loops('B'); sch.read_at(i, 'B', 0, 'shared')"
steps main 'a row for each thread block' "$fetch; sch.bind(i, 'blockIdx.x'); sch.bind(j, 'threadIdx.x')"
steps main 'a row for each thread' "$fetch; sch.bind(i, 'threadIdx.x')"
steps main 'with an epilogue' "sch.write_at('B.i', 'B', 0, 'shared'); sch.reverse_compute_inline('C')"
steps by_rows 'of a match' "sch.cache_write('fill', 0, 'local'); sch.widen_indices()"
tile="i, j = sch.get_loops('C'); sch.bind(i, 'blockIdx.x'); sch.bind(j, 'threadIdx.x'); sch.set_scope('B', 0, 'shared')
sch.compute_at('B', j); sch.compute_at(sch.cache_read('B', 0, 'shared'), j)"
steps main 'a tile that each thread computes' "$tile"
steps main 'a tile that they share out' "$tile; sch.bind(sch.get_loops('B')[-1], 'threadIdx.x')"
