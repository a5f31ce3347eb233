@T.prim_func(s_tir=True)
def main(X: T.Buffer((16, 12, 12), "float32"), W: T.Buffer((16, 16, 3, 3), "float32"), Y: T.Buffer((16, 10, 10), "float32")):
    for k, y, x, c, i, j in T.grid(16, 10, 10, 16, 3, 3):
        with T.sblock("Y"):
            vk, vy, vx, vc, vi, vj = T.axis.remap("SSSRRR", [k, y, x, c, i, j])
            with T.init():
                Y[vk, vy, vx] = T.float32(0)
            Y[vk, vy, vx] = Y[vk, vy, vx] + X[vc, vy + vi, vx + vj] * W[vk, vc, vi, vj]
