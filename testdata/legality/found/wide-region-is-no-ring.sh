# A declared region that names no axis does not make a buffer pass for a folded one.
tirsched wide-region-is-no-ring.py --rules default -t metal --trace "$SCRATCH/trace.py" -o /dev/null
tirsched wide-region-is-no-ring.py -r "$SCRATCH/trace.py" -t metal --verify | grep -c thread_binding
