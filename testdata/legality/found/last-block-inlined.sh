# No stage is left for a rule that inlines first.
for rule in gpu.GEMV gpu.Reduction gpu.GeneralReduction; do
    tirsched last-block-inlined.py --rules $rule -t cuda --report -o "$SCRATCH/out.py"
done
