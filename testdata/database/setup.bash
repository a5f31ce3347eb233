# What the tests of this folder share.
set +e
cp -r kernels.py space.yaml version-1 metaschedule "$SCRATCH"
cd "$SCRATCH" || exit
# The loops and temporaries of the result, then the messages without their excerpts.
apply() {
    tirsched "$@" -o out.py 2>messages && grep -E '^ *(def|for) |alloc_buffer' out.py | sed -E 's/^ *//; s/^(def [a-z]*).*/\1/'
    local status=${PIPESTATUS[0]}
    grep -v '^  ' messages
    [ "$status" = 0 ] || echo "[exit $status]"
}
haswell=(-t 'llvm -mcpu=haswell')
