for step in 'W, loop: Y.i, inner: Y.g' 'W, loop: Y.g, inner: Y.k' 'W, loop: Y.g, inner: Y.g'; do
    echo "- prefetch_over: {buffer: $step}" | tirsched over.py -r - 2>&1 | head -1
done
sed 's/W\[vg, vk, vj\]/W[vi, vk, vg]/' over.py >"$SCRATCH/strided.py"
tirsched "$SCRATCH/strided.py" -r over.yaml 2>&1 | head -1
