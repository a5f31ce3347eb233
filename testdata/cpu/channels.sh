# Planes go into the lanes under a long window, or where rows are short; but only if windows overlap, which repays the copies.
tirsched channels.py --rules default -t 'llvm -mcpu=haswell' --werror --verify --verify-native |
    grep -E '^ *(def|for) |alloc_buffer' | sed 's/(.*: T\.Buffer.*//'
echo "== constant weights are interleaved once"
tirsched channels.py -f short_rows --rules default -t 'llvm -mcpu=haswell' --prepack --werror --verify | grep -B6 -A1 preproc
echo "== the planes are stored apart by shuffles"
tirsched emit channels.py -f long_window --rules default -t 'llvm -mcpu=haswell' --lang tir | grep -cE '^ *Y\[.*:.*\] = column'
