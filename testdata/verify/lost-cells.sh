sed 's/Sum\[i - 1\]/Out[i - 1]/' running-sum.py >"$SCRATCH/in-place.py"
cp running-sum.py "$SCRATCH"
cd "$SCRATCH" || exit
tirsched verify in-place.py running-sum.py
