sed 's/T.grid(6, 4,/T.grid(5, 4,/' tiled.py >"$SCRATCH/changed.py"
cp matmul.py "$SCRATCH"
cd "$SCRATCH" || exit
tirsched verify matmul.py changed.py
