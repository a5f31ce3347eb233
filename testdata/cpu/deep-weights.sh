# Constant weights lie in the order of their use, and are prefetched in short bursts between runs of
# terms: a convolution's next block of channels, a product's next panel.
tirsched deep-weights.py --rules default -t 'llvm -mcpu=znver5' --prepack --werror --verify-native |
    grep -E -B1 -A1 'W_global = |for line' | grep -E 'W_global| for ' | sed 's/^ *//'
