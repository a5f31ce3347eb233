tirsched products.py -f half --rules gpu.Matmul -t nvidia/nvidia-a100 --only-changed
