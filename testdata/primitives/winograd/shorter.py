@T.prim_func(s_tir=True)
def main(x: T.handle, w: T.handle, Y: T.Buffer((16,), "float32")):
    n = T.int32()
    X = T.match_buffer(x, (n, 18))
    W = T.match_buffer(w, (n, 3))
    for t, c, r in T.grid(16, n - 1, 3):
        with T.sblock("Y"):
            vt = T.axis.spatial(16, t)
            vc = T.axis.reduce(n, c)
            vr = T.axis.reduce(3, r)
            with T.init():
                Y[vt] = T.float32(0)
            Y[vt] = Y[vt] + X[vc, vt + vr] * W[vc, vr]
