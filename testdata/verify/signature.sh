sed 's/(24, 8)/(24, 9)/' matmul.py >"$SCRATCH/changed.py"
cp matmul.py "$SCRATCH"
cd "$SCRATCH" || exit
tirsched verify matmul.py changed.py
