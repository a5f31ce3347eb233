# Extents such as h - 2, which convolutions and slices make of a symbolic size, need no assumption.
# Nor does it matter that the constants are int32 and the sizes int64.
tirsched derived-sizes.py --rules default -t cuda --report --werror --verify --bind h=7 -o /dev/null 2>&1 | sed 's/ (.*//'

# A thread block sums its own row only.
tirsched derived-sizes.py --rules gpu.GeneralReduction -t cuda -f centred --only-changed | grep -m 1 'T.grid'

# A mirror leaves its input if that is short; so it did before, and its loops are fused all the same.
tirsched derived-sizes.py --rules default -t cuda -f mirrored --only-changed | grep -c 'fused.*thread_binding'
