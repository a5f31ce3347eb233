tirsched products.py -f conv1d --rules gpu.Matmul -t vulkan --only-changed
