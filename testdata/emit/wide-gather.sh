# The index of a vector load is itself a load, with no cast between the two.
tirsched verify wide-gather.py wide-gather.py --native
tirsched emit wide-gather.py -t llvm --lang tir | grep -F 'B['
