# Squares and cubes are products. Rounding is no reason to gather. A loop around unrolled terms runs
# in vectors, unless its iterations share cells.
tirsched emit cheap.py -t 'llvm -mcpu=haswell' | sed -n '/^int tir_/,$p'
