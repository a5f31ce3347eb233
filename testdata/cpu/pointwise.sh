# A convolution of one pixel is tiled over all its pixels at once; one with a window keeps the lines of its image.
tirsched pointwise.py --rules default -t 'llvm -mcpu=haswell' --werror --verify --verify-native --trace - -o "$SCRATCH/out.py" |
    grep -E 'work_on|transform_block_layout'
grep -E '^ *(def|for) |alloc_buffer' "$SCRATCH/out.py" | sed 's/(.*: T\.Buffer.*//'
