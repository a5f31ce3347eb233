@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def dense(x: T.Buffer((8, 32), "float32"), w: T.Buffer((32, 16), "float32"), y: T.Buffer((8, 16), "float32")):
        for i, j, k in T.grid(8, 16, 32):
            with T.sblock("dense"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    y[vi, vj] = T.float32(0)
                y[vi, vj] += x[vi, vk] * w[vk, vj]

    @T.prim_func(private=True, s_tir=True)
    def renamed(p: T.Buffer((8, 32), "float32"), q: T.Buffer((32, 16), "float32"), r: T.Buffer((8, 16), "float32")):
        for a, b, c in T.grid(8, 16, 32):
            with T.sblock("product"):
                va, vb, vc = T.axis.remap("SSR", [a, b, c])
                with T.init():
                    r[va, vb] = T.float32(0)
                r[va, vb] += p[va, vc] * q[vc, vb]

    @T.prim_func(private=True, s_tir=True)
    def nibbles(x: T.Buffer((8,), "int4"), y: T.Buffer((8,), "int4")):
        for i in range(8):
            with T.sblock("copy"):
                v = T.axis.spatial(8, i)
                y[v] = x[v]

    @R.function
    def main(x: R.Tensor((8, 32), dtype="float32"), w: R.Tensor((32, 16), dtype="float32")):
        cls = Module
        a = R.call_tir(cls.dense, (x, w), out_ty=R.Tensor((8, 16), dtype="float32"))
        b = R.call_tir(cls.dense, (x, w), out_ty=R.Tensor((8, 16), dtype="float32"))
        c = R.call_tir(cls.renamed, (x, w), out_ty=R.Tensor((8, 16), dtype="float32"))
        return (a, b, c)
