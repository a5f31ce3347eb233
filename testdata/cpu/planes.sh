# Rows that fill no vector are joined where every access allows it, which `tint` does not. `fade` would have to divide.
tirsched planes.py --rules default -t 'llvm -mcpu=haswell' --verify --werror | grep -E '^ *(def|for) ' | sed 's/(.*: T\.Buffer.*//'
