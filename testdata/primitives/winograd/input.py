@T.prim_func(s_tir=True)
def main(X: T.Buffer((8, 18), "float32"), W: T.Buffer((8, 3), "float32"), Y: T.Buffer((16,), "float32")):
    for x, c, r in T.grid(16, 8, 3):
        with T.sblock("Y"):
            vx, vc, vr = T.axis.remap("SRR", [x, c, r])
            with T.init():
                Y[vx] = T.float32(0)
            Y[vx] = Y[vx] + X[vc, vx + vr] * W[vc, vr]
