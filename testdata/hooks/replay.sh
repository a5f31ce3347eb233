# The replay lacks only the mark, and a second run leaves the hooks' output alone.
unmarked() { tirsched fmt - | sed 's/, "tirx.is_scheduled": True//'; }
tirsched calls.py -r calls.yaml | unmarked >"$SCRATCH/want.py"
for trace in trace.py trace.json; do
    tirsched calls.py -r calls.yaml --trace "$SCRATCH/$trace" -o /dev/null
    tirsched calls.py -r "$SCRATCH/$trace" | tirsched fmt - | diff "$SCRATCH/want.py" -
done

tirsched input.py -r then-rules.yaml -o "$SCRATCH/once.py"
tirsched "$SCRATCH/once.py" -r then-rules.yaml | cmp "$SCRATCH/once.py" -
