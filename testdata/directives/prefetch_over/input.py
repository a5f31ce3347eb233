@T.prim_func(s_tir=True)
def main(W: T.Buffer((4, 16, 8), "float32"), X: T.Buffer((4, 16), "float32"), Y: T.Buffer((4, 4, 8), "float32")):
    for g, i, k, j in T.grid(4, 4, 16, 8):
        with T.sblock("Y"):
            vg, vi, vk, vj = T.axis.remap("SSRS", [g, i, k, j])
            with T.init():
                Y[vg, vi, vj] = T.float32(0)
            Y[vg, vi, vj] = Y[vg, vi, vj] + X[vi, vk] * W[vg, vk, vj]
