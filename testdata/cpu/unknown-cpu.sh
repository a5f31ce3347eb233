tirsched unknown-cpu.py --rules default -t 'llvm -mcpu=znver33' --report --verify
