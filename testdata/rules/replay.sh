# On every kind of GPU, a rule's trace gives the same IR again, and a second run changes nothing.
all=gpu.LowBatchGEMV,gpu.RMSNorm,gpu.Transpose,default
for target in nvidia/nvidia-a100 rocm apple/m1-gpu vulkan qcom/adreno-opencl webgpu; do
    for module in products rows maps textures; do
        tirsched $module.py --rules $all -t $target --require-scheduled \
            --trace "$SCRATCH/trace.py" -o "$SCRATCH/ruled.py" 2>&1 | sed -n 's/,.*//p'
        tirsched $module.py -r "$SCRATCH/trace.py" -o "$SCRATCH/replayed.py" 2>/dev/null
        grep -v is_scheduled "$SCRATCH/ruled.py" | diff - "$SCRATCH/replayed.py"
        tirsched "$SCRATCH/ruled.py" --rules $all -t $target | cmp - "$SCRATCH/ruled.py"
    done
    echo "$target"
done
