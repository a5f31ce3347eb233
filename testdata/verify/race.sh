sed 's/C\[vi, vj\]/C[vi % 4, vj]/' tiled.py >"$SCRATCH/changed.py"
cp tiled.py "$SCRATCH"
cd "$SCRATCH" || exit
tirsched verify tiled.py changed.py
