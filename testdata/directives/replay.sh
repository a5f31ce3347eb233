# Each accepted recipe keeps the result, and its trace gives the same function in all three forms.
# Only the recipe that allows races may differ.
unmarked() { tirsched fmt - | grep -v is_scheduled; }

for expected in */*.out; do
    name=${expected%.out} input=${expected%.out}.py
    [ -f "$input" ] || input=${expected%/*}/input.py
    tirsched "$input" -r "$name.yaml" --trace "$SCRATCH/trace.json" -o "$SCRATCH/out.py" 2>/dev/null
    size=$(sed -n 's/.*"n must be \([0-9]*\)".*/\1/p' "$SCRATCH/out.py")
    tirsched verify "$input" "$SCRATCH/out.py" ${size:+--bind n=$size} >/dev/null 2>&1 || echo "$name differs"
    tirsched convert "$SCRATCH/trace.json" --to py >"$SCRATCH/trace.py"
    tirsched convert "$SCRATCH/trace.py" --to yaml >"$SCRATCH/trace.yaml"
    unmarked <"$SCRATCH/out.py" >"$SCRATCH/want.py"
    for form in json py yaml; do
        tirsched "$input" -r "$SCRATCH/trace.$form" 2>/dev/null | unmarked | diff "$SCRATCH/want.py" -
    done
done
