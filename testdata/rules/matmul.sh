tirsched products.py -f dense_relu --rules gpu.Matmul -t cuda --only-changed
