# The last step of each row is cut off, and that is proved at a size too large to run.
tirsched odd-window.py --rules default -t 'llvm -mcpu=haswell' --werror --trace - -o "$SCRATCH/out.py" |
    grep -o 'rfactor\|loop_partition'
