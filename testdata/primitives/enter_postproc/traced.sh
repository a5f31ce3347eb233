tirsched input.py -r example.steps.py --trace - -o "$SCRATCH/out.py"
