tirsched textures.py -f negate --rules adreno.Fallback -t qcom/adreno-opencl --only-changed
