# The cache of a variable is a buffer of one cell.
tirsched cache-of-variable.py -e 'sch.cache_read("B", 0, "local", ["B"])' -o "$SCRATCH/out.py" 2>/dev/null
tirsched fmt "$SCRATCH/out.py"
