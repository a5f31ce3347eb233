tirsched textures.py -f conv --rules adreno.Conv2d -t qcom/adreno-opencl --only-changed
