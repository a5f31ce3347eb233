tirsched maps.py -f scalar --rules default -t cuda --only-changed --trace "$SCRATCH/trace.py"
cat "$SCRATCH/trace.py"
