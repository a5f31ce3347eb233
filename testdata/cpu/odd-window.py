@T.prim_func(s_tir=True)
def main(X: T.Buffer((20000, 1, 14, 14), "float32"), S: T.Buffer((20000, 1), "float32")):
    for c, x, ry, rx in T.grid(20000, 1, 14, 14):
        with T.sblock("S"):
            vc, vx, wy, wx = T.axis.remap("SSRR", [c, x, ry, rx])
            with T.init():
                S[vc, vx] = T.float32(0)
            S[vc, vx] = S[vc, vx] + X[vc, 0, wy, vx * 14 + wx]
