tirsched matmul-symbolic.py --rules default -t 'llvm -mcpu=neoverse-n1' --report --verify
