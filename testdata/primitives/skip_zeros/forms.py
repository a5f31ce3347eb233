@T.prim_func(s_tir=True)
def channels_last(X: T.Buffer((3, 4, 5), "float32"), W: T.Buffer((3, 2, 5, 6), "float32"), B: T.Buffer((6,), "float32"), Y: T.Buffer((7, 12, 6), "float32")):
    for y, x, f, r, s, c in T.grid(7, 12, 6, 3, 2, 5):
        with T.sblock("Y"):
            vy, vx, vf, vr, vs, vc = T.axis.remap("SSSRRR", [y, x, f, r, s, c])
            with T.init():
                Y[vy, vx, vf] = B[vf]
            Y[vy, vx, vf] = Y[vy, vx, vf] + W[vr, vs, vc, vf] * T.if_then_else(
                1 < vy + vr and 6 >= vy + vr and vx + vs < 11,
                T.if_then_else((vy + vr) % 2 == 0 and (vx + vs) % 3 == 1, X[(vy + vr) // 2 - 1, (vx + vs) // 3, vc], T.float32(0)), T.float32(0))


@T.prim_func(s_tir=True)
def depthwise(X: T.Buffer((3, 6), "float32"), W: T.Buffer((3, 4), "float32"), Y: T.Buffer((3, 8), "float32")):
    for c, x, r in T.grid(3, 8, 4):
        with T.sblock("Y"):
            vc, vx, vr = T.axis.remap("SSR", [c, x, r])
            with T.init():
                Y[vc, vx] = T.float32(0)
            Y[vc, vx] = Y[vc, vx] + T.Select((vx + vr) % 2 == 0, X[vc, (vx + vr) // 2], T.float32(0)) * W[vc, vr]


@T.prim_func(s_tir=True)
def one_pixel(X: T.Buffer((5,), "float32"), W: T.Buffer((5, 3, 4), "float32"), Y: T.Buffer((3, 4), "float32")):
    for f, x, c, r in T.grid(3, 4, 5, 4):
        with T.sblock("Y"):
            vf, vx, vc, vr = T.axis.remap("SSRR", [f, x, c, r])
            with T.init():
                Y[vf, vx] = T.float32(0)
            Y[vf, vx] = Y[vf, vx] + T.if_then_else(3 <= vx + vr and vx + vr < 4, X[vc], T.float32(0)) * W[vc, vf, 3 - vr]


@T.prim_func(s_tir=True)
def any_length(x: T.handle, W: T.Buffer((3, 4), "float32"), y: T.handle):
    n = T.int64()
    X = T.match_buffer(x, (3, n))
    Y = T.match_buffer(y, (n * 2,))
    for i, c, r in T.grid(n * 2, T.int64(3), T.int64(4)):
        with T.sblock("Y"):
            vi, vc, vr = T.axis.remap("SRR", [i, c, r])
            with T.init():
                Y[vi] = T.float32(0)
            Y[vi] = Y[vi] + T.if_then_else(2 <= vi + vr and vi + vr <= n * 2 and (vi + vr) % 2 == 0, X[vc, (vi + vr) // 2 - 1], T.float32(0)) * W[vc, vr]


# The zeros of a channel, and those that the data choose, are still multiplied.
@T.prim_func(s_tir=True)
def other_zeros(X: T.Buffer((4, 6), "float32"), W: T.Buffer((4, 4), "float32"), Y: T.Buffer((8,), "float32")):
    for x, c, r in T.grid(8, 4, 4):
        with T.sblock("Y"):
            vx, vc, vr = T.axis.remap("SRR", [x, c, r])
            with T.init():
                Y[vx] = T.float32(0)
            Y[vx] = Y[vx] + T.if_then_else((vx + vr) % 2 == 0 and vx + vr < 3 * vc + 2 and X[0, (vx + vr) // 2] > 0, X[vc, (vx + vr) // 2], T.float32(0)) * W[vc, vr]
