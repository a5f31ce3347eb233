# Steps that change nothing leave the text as it was, and not even a look-up in the trace.
cat >"$SCRATCH/idle.yaml" <<END
- rename: {loop: C.y, to: row}
- compute_root: P
- store_root: P
- store_in: {block: P, memory: auto}
- store_in: {block: P, memory: heap}
- align_storage: {block: P, axis: 0, alignment: 16}
- reorder_storage: {block: P, order: [0, 1, 2]}
- align_extent: {block: P, axis: 1, modulus: 4}
- bound: {block: C, axis: 1, min: 0, extent: 6}
- unscheduled: P.s0
END
tirsched storage/input.py -r "$SCRATCH/idle.yaml" --trace - -o "$SCRATCH/out.py"
cmp storage/input.py "$SCRATCH/out.py"
