# TVM would run only the equal iterations of nested loops, and one extent for both of two in a row.
bind() {
    echo "$1:"
    tirsched virtual-threads.py -o /dev/null -e "sch.bind('B.i', 'threadIdx.x'); $2" 2>&1 | sed -n 's/.*warning: /  /p'
}
halves="a, b = sch.split('B.j', [2, 2]); sch.bind(a, 'vthread.x')"
bind nested "$halves; sch.bind(b, 'vthread.x')"
bind 'on two axes' "$halves; sch.bind(b, 'vthread.y')"
bind unequal "$halves; sch.bind('C.j', 'vthread.x')"
bind equal "sch.bind('B.j', 'vthread.x'); sch.bind('C.j', 'vthread.x')"

# Each virtual thread would have its own shared memory.
fetch="copy = sch.cache_read('B', 0, 'shared', consumer_blocks=['B']); sch.compute_at(copy, 'B.i')
sch.bind(sch.get_loops(copy)[-1], 'vthread.x')"
bind 'a fetch' "$fetch"
bind 'a fetch and its reader' "$fetch; sch.bind('B.j', 'vthread.x')"
