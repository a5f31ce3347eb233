# An axis that is short, or fills no whole vectors, does not leave a reduction in scalars.
cd "$SCRATCH" || exit
try() { # what, the shapes of X, W and Y, the loops' extents and kinds, the cell of Y, the term
    local names=(a b c d e) count=${#6}
    local loops=$(IFS=,; echo "${names[*]:0:count}")
    cat >in.py <<END
@T.prim_func(s_tir=True)
def main(X: T.Buffer(($2), "float32"), W: T.Buffer(($3), "float32"), Y: T.Buffer(($4), "float32")):
    for ${loops^^} in T.grid($5):
        with T.sblock("Y"):
            $loops = T.axis.remap("$6", [${loops^^}])
            with T.init():
                Y[$7] = 0.0
            Y[$7] = Y[$7] + $8
END
    echo "== $1"
    tirsched in.py --rules default -t 'llvm -mcpu=znver4' --werror --verify-native | grep -E '^ *for ' | grep -v _init
}
try 'columns of two' '20, 64, 2' '1,' '64, 2' '64, 2, 20' SSR 'a, b' 'X[c, a, b]'
try 'columns of five, which no strip divides' '20, 300, 5' '1,' '300, 5' '300, 5, 20' SSR 'a, b' 'X[c, a, b]'
try 'rows of 24' '8, 24' '1,' '8,' '8, 24' SR 'a' 'X[a, b]'
try 'a window of 17 with a stride' '2, 95' '17,' '2, 40' '2, 40, 17' SSR 'a, b' 'X[a, b * 2 + c] * W[c]'
try 'many channels last' '6, 6, 512' '3, 3, 512' '4, 4, 512' '4, 4, 512, 3, 3' SSSRR 'a, b, c' 'X[a + d, b + e, c] * W[d, e, c]'
