@T.prim_func(s_tir=True)
def main(X: T.Buffer((8, 5), "float32"), W: T.Buffer((8, 4), "float32"), Y: T.Buffer((10,), "float32")):
    for x, c, r in T.grid(10, 8, 4):
        with T.sblock("Y"):
            vx, vc, vr = T.axis.remap("SRR", [x, c, r])
            with T.init():
                Y[vx] = T.float32(0)
            Y[vx] = Y[vx] + T.if_then_else(2 <= vx + vr and vx + vr < 11 and (vx + vr) % 2 == 0, X[vc, (vx + vr) // 2 - 1], T.float32(0)) * W[vc, 3 - vr]
