# A concatenation of many gets vectors of its own, even on odd rows. What a resizing enlarges is computed once.
tirsched gathered.py --rules default -t 'llvm -mcpu=haswell' --verify --werror | grep -E '^ *(def|for) |alloc' | sed 's/(.*: T\.Buffer.*//'
