# A block that declares no output is not tiled by its regions.
tirsched undeclared.py --rules default -t llvm --trace - -o "$SCRATCH/out.py" 2>/dev/null
