tirsched textures.py -f pool --rules adreno.Pool2D -t qcom/adreno-opencl --only-changed
