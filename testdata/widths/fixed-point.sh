# Loops of 32 bits over buffers of 64: what a step writes reads back as the same text.
while read -r step; do
    echo "$step" | tee "$SCRATCH/step.py"
    tirsched input.py -r "$SCRATCH/step.py" -o "$SCRATCH/out.py"
    tirsched fmt "$SCRATCH/out.py" | diff "$SCRATCH/out.py" -
done <<'END'
sch.cache_read("C", 1, "local")
sch.cache_write("B", 0, "local")
sch.cache_inplace("C", 0, "local")
sch.cache_index("B", "local", 0)
sch.reindex("S", ("write", 0))
END
