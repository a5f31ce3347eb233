# A costly epilogue gets vectors of its own after a window with a stride, and shares the loop of one without.
for stride in 1 2; do
    echo "== stride $stride"
    tirsched --rules default -t 'llvm -mcpu=znver4' --werror --verify <<END | grep -E '^ *for |sblock\("S' | tail -n 4
@T.prim_func(s_tir=True)
def main(X: T.Buffer((4, $((63 * stride + 3))), "float32"), W: T.Buffer((4, 3), "float32"), Y: T.Buffer((4, 64), "float32")):
    S = T.sblock_alloc_buffer((4, 64))
    for c, x, r in T.grid(4, 64, 3):
        with T.sblock("S"):
            vc, vx, vr = T.axis.remap("SSR", [c, x, r])
            with T.init():
                S[vc, vx] = 0.0
            S[vc, vx] = S[vc, vx] + X[vc, vx * $stride + vr] * W[vc, vr]
    for c, x in T.grid(4, 64):
        with T.sblock("Y"):
            vc, vx = T.axis.remap("SS", [c, x])
            Y[vc, vx] = T.tanh(S[vc, vx])
END
done
