tirsched conv.py --rules default -t 'llvm -mcpu=znver3' --report --verify
