tirsched products.py -f vecmat --rules gpu.GEMV -t apple/m1-gpu --only-changed
