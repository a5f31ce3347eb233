tirsched products.py -f half --rules gpu.Matmul -t apple/m1-gpu --only-changed
