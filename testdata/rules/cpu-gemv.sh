tirsched products.py -f matvec --rules cpu.GEMV -t llvm --only-changed
