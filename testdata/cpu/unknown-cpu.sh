tirsched unknown-cpu.py --rules default -t 'llvm -mcpu=znver33' --report --verify
# A module gets the warning once.
tirsched products.py --rules default -t 'llvm -mcpu=znver33' 2>&1 >/dev/null | grep -c warning
