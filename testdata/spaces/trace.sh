tirsched space ../rules/maps.py -f transpose --rules gpu.Fallback -t webgpu -o "$SCRATCH" --count 2 --seed 7 >/dev/null 2>&1
cat "$SCRATCH/transpose.001.py"
