tirsched products.py -f matvec --rules gpu.GEMV -t cuda --only-changed
