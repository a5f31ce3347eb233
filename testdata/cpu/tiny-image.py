@T.prim_func(s_tir=True)
def main(X: T.Buffer((8, 6, 6), "float32"), W: T.Buffer((20, 8, 3, 3), "float32"), Y: T.Buffer((20, 4, 4), "float32")):
    T.func_attr({"layout_free_buffers": [1]})
    for k, y, x, c, i, j in T.grid(20, 4, 4, 8, 3, 3):
        with T.sblock("Y"):
            vk, vy, vx, vc, vi, vj = T.axis.remap("SSSRRR", [k, y, x, c, i, j])
            with T.init():
                Y[vk, vy, vx] = T.float32(0)
            Y[vk, vy, vx] = Y[vk, vy, vx] + X[vc, vy + vi, vx + vj] * W[vk, vc, vi, vj]
