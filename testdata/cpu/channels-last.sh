# With the channels last, a window tests its pixels and the image is not padded; but it is where the
# channels make no vector, where they are padded too, and where another block reads the padding.
cd "$SCRATCH" || exit
pool() { # channels, more of the padding's condition, another reader's input
    cat <<END
@T.prim_func(s_tir=True)
def main(X: T.Buffer((8, 8, $1), "float32"), Y: T.Buffer((4, 4, $1), "float32"), Z: T.Buffer((8, 8, $1), "float32")):
    P = T.sblock_alloc_buffer((10, 10, $1), "float32")
    for y, x, c in T.grid(10, 10, $1):
        with T.sblock("pad"):
            vy, vx, vc = T.axis.remap("SSS", [y, x, c])
            P[vy, vx, vc] = T.if_then_else(1 <= vy and vy < 9 and 1 <= vx and vx < 9 $2, X[vy - 1, vx - 1, vc], 0.0)
    for y, x, c, r, s in T.grid(4, 4, $1, 3, 3):
        with T.sblock("Y"):
            vy, vx, vc, vr, vs = T.axis.remap("SSSRR", [y, x, c, r, s])
            with T.init():
                Y[vy, vx, vc] = T.min_value("float32")
            Y[vy, vx, vc] = T.max(Y[vy, vx, vc], P[vy * 2 + vr, vx * 2 + vs, vc])
    for y, x, c in T.grid(8, 8, $1):
        with T.sblock("Z"):
            vy, vx, vc = T.axis.remap("SSS", [y, x, c])
            Z[vy, vx, vc] = $3[vy, vx, vc]
END
}
try() {
    pool "$@" | tirsched - --rules default -t 'llvm -mcpu=znver4' --werror --verify -o out.py
    echo "$1 channels, Z from $3${2:+, $2}: $(grep -c 'P = ' out.py) padded copy," \
        "$(grep -B 1 '"Y_update"' out.py | grep -o 'vectorized([0-9]*)' || echo scalar)"
}
try 32 '' X
try 8 '' X
try 3 '' X
try 32 'and vc < 30' X
try 32 '' P
