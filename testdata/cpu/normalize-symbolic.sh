# Both reductions along rows of unknown length get vectors, the first in a nest of its own.
tirsched normalize-symbolic.py --rules default -t 'llvm -mcpu=znver3' --verify --werror | grep -E 'T\.(parallel|vectorized|sblock)\('
