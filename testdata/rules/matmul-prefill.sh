tirsched products.py -f packed --rules gpu.Matmul -t qcom/adreno-opencl --only-changed
