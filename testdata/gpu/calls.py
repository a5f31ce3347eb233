@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def multiples(out: T.Buffer((8,), "int32"), step: T.int32):
        assert step > 0, "the step is not positive"
        for t in T.thread_binding(8, thread="threadIdx.x"):
            assert t * step < 16, "the index is too large"
            out[t] = t * step

    @T.prim_func(s_tir=True)
    def main(out: T.Buffer((8,), "int32"), step: T.int32) -> T.int32:
        Module.multiples(out.data, step)
        return out[3] + out[7]
