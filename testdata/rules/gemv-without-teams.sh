tirsched products.py -f short_vecmat --rules gpu.GEMV -t qcom/adreno-opencl --only-changed
