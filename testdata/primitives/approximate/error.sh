# With a tolerance, verify runs the polynomials as they stand.
tirsched input.py --fast-math -o "$SCRATCH/fast.py"
for tolerance in 5e-7 0; do
    tirsched verify input.py "$SCRATCH/fast.py" --rtol $tolerance | cut -d : -f 2
done
# A changed coefficient is no approximation of ours.
sed 's/0\.49999/0.49/' "$SCRATCH/fast.py" | tirsched verify input.py - | cut -d : -f 2
