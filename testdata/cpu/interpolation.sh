# An interpolation that enlarges takes eight planes in the lanes, and its epilogue as it stores them.
for case in '16 5 12' '6 5 12' '16 12 5'; do
    read -r planes before after <<<"$case"
    place="T.Cast(\"float32\", vx) * T.float32($((before - 2)) / $after)"
    left="T.Cast(\"int32\", T.floor($place))"
    echo "== $planes planes, from $before to $after"
    tirsched --rules default -t 'llvm -mcpu=haswell' --werror --verify --verify-native <<END | grep -oE 'T\.(unroll|vectorized).*|sblock\("[^r].*'
@T.prim_func(s_tir=True)
def main(X: T.Buffer(($planes, 3, $before), "float32"), Z: T.Buffer(($planes, 3, $after), "float32"), Y: T.Buffer(($planes, 3, $after), "float32")):
    R = T.sblock_alloc_buffer(($planes, 3, $after))
    for c, y, x in T.grid($planes, 3, $after):
        with T.sblock("R"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            row = T.meta_var(T.min(T.max(T.Cast("int32", T.floor(T.Cast("float32", vy) * 0.9)), 0), 2))
            share = T.meta_var($place - T.floor($place))
            left = T.meta_var(T.min(T.max($left, 0), $before - 2))
            R[vc, vy, vx] = X[vc, row, left] * (1.0 - share) + X[vc, row, left + 1] * share
    for c, y, x in T.grid($planes, 3, $after):
        with T.sblock("Y"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            Y[vc, vy, vx] = R[vc, vy, vx] + Z[vc, vy, vx]
END
done
