# Steps that TVM would replay wrongly, or not at all, are avoided: no transform_block_layout of a
# guarded block, and no rfactor beside a block without a loop.
tirsched maps.py -f guarded --rules default -t cuda --verify --trace - -o "$SCRATCH/out.py"
tirsched rows.py -f mean --rules default -t cuda --verify --trace - -o "$SCRATCH/out.py" | sed '/rfactor/q'
