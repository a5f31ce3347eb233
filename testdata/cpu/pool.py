@T.prim_func(s_tir=True)
def main(X: T.Buffer((6, 12, 12), "float32"), Y: T.Buffer((6, 6, 6), "float32")):
    P = T.sblock_alloc_buffer((6, 14, 14), "float32")
    for c, y, x in T.grid(6, 14, 14):
        with T.sblock("pad"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            P[vc, vy, vx] = T.if_then_else(1 <= vy and vy < 13 and 1 <= vx and vx < 13, X[vc, vy - 1, vx - 1], 0.0)
    for c, y, x, r, s in T.grid(6, 6, 6, 3, 3):
        with T.sblock("Y"):
            vc, vy, vx, vr, vs = T.axis.remap("SSSRR", [c, y, x, r, s])
            with T.init():
                Y[vc, vy, vx] = T.min_value("float32")
            Y[vc, vy, vx] = T.max(Y[vc, vy, vx], P[vc, vy * 2 + vr, vx * 2 + vs])
