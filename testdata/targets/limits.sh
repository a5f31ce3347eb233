# A thread block of ROWS x 32 threads, with ROWS x 512 floats of X in shared memory.
schedule() {
    tirsched input.py -t "$2" -o "$SCRATCH/out.py" -e "
i, j = sch.get_loops('Y')
block, row = sch.split(i, [None, $1])
_, column = sch.split(j, [None, 32])
sch.bind(block, 'blockIdx.x')
sch.bind(row, 'threadIdx.y')
sch.bind(column, 'threadIdx.x')
sch.compute_at(sch.cache_read('Y', 0, 'shared'), row)" 2>&1 | grep warning || echo "$1 rows fit $2"
}
schedule 16 cuda
schedule 32 cuda
schedule 16 metal
schedule 64 llvm
schedule 64 cuda
tirsched check "$SCRATCH/out.py" -t cuda 2>&1 | grep -c 'but its target has'
