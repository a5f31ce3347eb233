@T.prim_func(s_tir=True)
def logits(x: T.Buffer((16,), "float32"), W: T.Buffer((16, 1109), "float32"), y: T.Buffer((1109,), "float32")):
    for j, k in T.grid(1109, 16):
        with T.sblock("y"):
            vj, vk = T.axis.remap("SR", [j, k])
            with T.init():
                y[vj] = 0.0
            y[vj] = y[vj] + x[vk] * W[vk, vj]
