tirsched matmul-odd.py --rules default -t 'llvm -mcpu=skylake-avx512' --report --verify
