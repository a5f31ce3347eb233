# With rows of unknown length, a tile is summed in a buffer of its own, attention reads its padded
# scores in place, windows are copied tile by tile, and threads share no loop of a few points.
tirsched any-length.py --rules default -t 'llvm -mcpu=znver3' --verify --werror |
    grep -oE '^ *(def [a-z]+|for .*T\.parallel.*|with T\.sblock\(".*"\))' | grep -v _init
