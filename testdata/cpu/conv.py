@T.prim_func(s_tir=True)
def main(X: T.Buffer((8, 12, 12), "float32"), W: T.Buffer((16, 8, 3, 3), "float32"), Y: T.Buffer((16, 12, 12), "float32")):
    P = T.sblock_alloc_buffer((8, 14, 14), "float32")
    for c, y, x in T.grid(8, 14, 14):
        with T.sblock("pad"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            P[vc, vy, vx] = T.if_then_else(1 <= vy and vy < 13 and 1 <= vx and vx < 13, X[vc, vy - 1, vx - 1], 0.0)
    for f, y, x, c, r, s in T.grid(16, 12, 12, 8, 3, 3):
        with T.sblock("Y"):
            vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
            with T.init():
                Y[vf, vy, vx] = 0.0
            Y[vf, vy, vx] = Y[vf, vy, vx] + P[vc, vy + vr, vx + vs] * W[vf, vc, vr, vs]
