# Each of two products that share an operand packs a copy of its own.
tirsched shared-weights.py --rules default -t 'llvm -mcpu=haswell' --verify | tirsched show | grep -o 'block [^ ]*'
