for module in products rows maps; do
    tirsched $module.py --rules default -t cuda --report -o "$SCRATCH/out.py"
done
tirsched textures.py --rules default -t qcom/adreno-opencl --report -o "$SCRATCH/out.py"
tirsched "$SCRATCH/out.py" --rules default -t cuda --report -o "$SCRATCH/again.py"
tirsched maps.py -f transpose --rules cpu.GEMV,adreno.Conv2d -t cuda --report -o "$SCRATCH/out.py"
