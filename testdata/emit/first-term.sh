# A plain loop along the outputs of a reduction tests for the first term once, and runs in vectors.
tirsched emit ../cpu/by-hand.py -f terms_in_the_middle -t 'llvm -mcpu=haswell' | sed -n '/^int tir_/,$p'
tirsched verify ../cpu/by-hand.py ../cpu/by-hand.py -f terms_in_the_middle --native
