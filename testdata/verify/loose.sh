sed 's/+= A/+= 1.0001 * A/' matmul.py >"$SCRATCH/changed.py"
cp matmul.py "$SCRATCH"
cd "$SCRATCH" || exit
tirsched verify matmul.py changed.py --rtol 0.01
