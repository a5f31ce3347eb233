tirsched textures.py -f pack --rules 'adreno.LayoutTransform(use_op_name=False)' -t qcom/adreno-opencl --only-changed
