m = TypeVar("m")
@T.prim_func(s_tir=True)
def main(X: T.Buffer((T.int64(512), m), "float32"), W: T.Buffer((T.int64(8), m, T.int64(2)), "float32"), Y: T.Buffer((T.int64(513), T.int64(8)), "float32")):
    for x, f, r, c in T.grid(T.int64(513), T.int64(8), T.int64(2), m):
        with T.sblock("Y"):
            vx, vf, vr, vc = T.axis.remap("SSRR", [x, f, r, c])
            with T.init():
                Y[vx, vf] = 0.0
            Y[vx, vf] += T.if_then_else(0 <= vx + vr - 1 and vx + vr - 1 < 512, X[vx + vr - 1, vc], 0.0) * W[vf, vc, vr]
