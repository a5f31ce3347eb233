# With --fast-math a transposed convolution multiplies only its real pixels, where that pays.
cd "$SCRATCH" || exit
kernel() { # name, groups, channels and filters of each, pixels a side, stride, taps
    local channels=$(($2 * $3)) filters=$(($2 * $4)) spread=$((($5 - 1) * $6 + 1)) edge=$(($7 - 1))
    local padded=$((spread + 2 * edge)) side=$((spread + edge))
    cat <<END
@T.prim_func(s_tir=True)
def $1(X: T.Buffer(($channels, $5, $5), "float32"), W: T.Buffer(($channels, $4, $7, $7), "float32"), Y: T.Buffer(($filters, $side, $side), "float32")):
    D = T.sblock_alloc_buffer(($channels, $spread, $spread))
    P = T.sblock_alloc_buffer(($channels, $padded, $padded))
    S = T.sblock_alloc_buffer(($filters, $side, $side))
    for c, y, x in T.grid($channels, $spread, $spread):
        with T.sblock("D"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            D[vc, vy, vx] = T.if_then_else(vy % $6 == 0 and vx % $6 == 0, X[vc, vy // $6, vx // $6], 0.0)
    for c, y, x in T.grid($channels, $padded, $padded):
        with T.sblock("P"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            P[vc, vy, vx] = T.if_then_else($edge <= vy and vy < $side and $edge <= vx and vx < $side, D[vc, vy - $edge, vx - $edge], 0.0)
    for f, y, x, c, r, s in T.grid($filters, $side, $side, $3, $7, $7):
        with T.sblock("S"):
            vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
            with T.init():
                S[vf, vy, vx] = 0.0
            S[vf, vy, vx] = S[vf, vy, vx] + P[vf // $4 * $3 + vc, vy + vr, vx + vs] * W[vf // $4 * $3 + vc, vf % $4, $edge - vr, $edge - vs]
    for f, y, x in T.grid($filters, $side, $side):
        with T.sblock("Y"):
            vf, vy, vx = T.axis.remap("SSS", [f, y, x])
            Y[vf, vy, vx] = T.max(S[vf, vy, vx], 0.0)
END
}
{
    kernel overlapping 1 8 4 6 2 4
    kernel uneven 1 8 3 5 2 3
    kernel apart 1 8 4 4 2 2
    kernel grouped 2 8 2 4 2 4
    kernel depthwise 4 1 1 6 2 4
    kernel one_pixel 1 8 4 1 1 4
    kernel few_channels 1 2 8 4 2 3
    kernel no_stride 1 8 4 8 1 3
} >in.py
rules=(--rules default -t 'llvm -mcpu=haswell' --werror)
tirsched in.py "${rules[@]}" --trace - -o /dev/null | grep -c skip_zeros || true
tirsched in.py "${rules[@]}" --fast-math --verify --verify-native --trace trace.py -o out.py
awk '/ def |^def / { sub(/\(.*/, ""); names[++count] = name = $2 }
     /with T.sblock\("S_product_update/ { what[name] = "a matmul" }
     /with T.sblock\("S[a-z_0-9]*update/ && !what[name] { what[name] = "a convolution" }
     END { for (i = 1; i <= count; i++) print names[i] ":", what[names[i]] ? what[names[i]] : "a map" }' out.py
tirsched in.py -r trace.py | grep -v T.func_attr | diff - <(grep -v T.func_attr out.py)
tirsched in.py -f apart --rules cpu.Winograd,cpu.Conv -t llvm --fast-math --report -o /dev/null 2>&1
