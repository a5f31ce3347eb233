sed '/T.where/d' tiled.py >"$SCRATCH/changed.py"
cp matmul.py "$SCRATCH"
cd "$SCRATCH" || exit
tirsched verify matmul.py changed.py
