# A product does not take in a padding; rows are merged neither with their transposition nor past a
# stage that needs them; a resizing stays out of a costly stage, which keeps its vectors; and an
# average stays out of a padding, at whose border TVM would stop on its divisor of zero.
# A reshape stays out of a reversal, where TVM could build it wrongly.
tirsched neighbours.py --rules default -t 'llvm -mcpu=znver3' --verify --werror |
    grep -oE '^ {4}def [a-z]+|^ {8}for .*|T\.vectorized.*|with T\.sblock\(".*"\)' | grep -v '_init\|root'
