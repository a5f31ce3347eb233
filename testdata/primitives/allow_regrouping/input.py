@T.prim_func(s_tir=True)
def main(A: T.Buffer((16,), "float32"), S: T.Buffer((), "float32")):
    for k in range(16):
        with T.sblock("S"):
            vk = T.axis.reduce(16, k)
            T.sblock_attr({"tirsched.in_order": True})
            with T.init():
                S[()] = T.float32(0)
            S[()] = S[()] + A[vk]
