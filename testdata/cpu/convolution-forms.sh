# The register tile of each convolution, what lies in its lanes, and whether windows are copied.
cd "$SCRATCH" || exit
convolution() { # groups, channels and filters of each, rows and columns of the output, taps a side
    local channel=vc
    [ "$1" = 1 ] || channel="vf // $3 * $2 + vc"
    cat <<END
@T.prim_func(s_tir=True)
def main(X: T.Buffer(($(($1 * $2)), $(($4 + $6 - 1)), $(($5 + $6 - 1))), "float32"), W: T.Buffer(($(($1 * $3)), $2, $6, $6), "float32"), Y: T.Buffer(($(($1 * $3)), $4, $5), "float32")):
    for f, y, x, c, r, s in T.grid($(($1 * $3)), $4, $5, $2, $6, $6):
        with T.sblock("Y"):
            vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
            with T.init():
                Y[vf, vy, vx] = 0.0
            Y[vf, vy, vx] = Y[vf, vy, vx] + X[$channel, vy + vr, vx + vs] * W[vf, vc, vr, vs]
END
}
try() {
    convolution "${@:2}" | tirsched - --rules default -t 'llvm -mcpu=haswell' --werror --verify-native -o out.py
    echo "$1: $(grep -B 3 -m 1 'with T.sblock("Y.*update' out.py | grep -oE '(unroll|vectorized)\([0-9]*\)' | xargs)," \
        "copies of $(grep -oE '^ *[XW]\w* = T.sblock_alloc' out.py | grep -oE '[XW]' | xargs), $(grep -c T.parallel out.py) parallel"
}
try 'few filters' 1 8 3 16 48 3
try 'few filters, odd rows' 1 8 3 16 45 3
try 'many filters' 1 32 32 12 48 3
try 'a long line' 1 4 16 1 4003 3
try 'groups of one pixel' 3 20 20 7 7 1
try 'groups of 18 filters' 2 8 18 7 7 3
try 'groups of 48 filters' 2 8 48 7 7 3
