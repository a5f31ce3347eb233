# The divisions of a reshape hide neither a transposition nor a contiguous run. Planes share an index that is computed in floats.
tirsched moves.py --rules default -t 'llvm -mcpu=haswell' --verify --werror | grep -E '^ *(def|for) ' | sed 's/(.*: T\.Buffer.*//'
