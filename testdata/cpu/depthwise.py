# A depthwise convolution as Relax writes it: grouped, with a reduce axis of one channel.
@T.prim_func(s_tir=True)
def depthwise(X: T.Buffer((36, 12, 12), "float32"), W: T.Buffer((36, 1, 5, 5), "float32"), Y: T.Buffer((36, 12, 12), "float32")):
    P = T.sblock_alloc_buffer((36, 16, 16), "float32")
    for c, y, x in T.grid(36, 16, 16):
        with T.sblock("P"):
            vc, vy, vx = T.axis.remap("SSS", [c, y, x])
            P[vc, vy, vx] = T.if_then_else(2 <= vy and vy < 14 and 2 <= vx and vx < 14, X[vc, vy - 2, vx - 2], 0.0)
    for f, y, x, c, r, s in T.grid(36, 12, 12, 1, 5, 5):
        with T.sblock("Y"):
            vf, vy, vx, vc, vr, vs = T.axis.remap("SSSRRR", [f, y, x, c, r, s])
            with T.init():
                Y[vf, vy, vx] = 0.0
            Y[vf, vy, vx] = Y[vf, vy, vx] + P[vf + vc, vy + vr, vx + vs] * W[vf, vc, vr, vs]
