n = TypeVar("n")


@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def unguarded_tail(A: T.Buffer((n,), "float32")):
        for i, j in T.grid((n + 3) // 4, 4):
            A[i * 4 + j] = T.float32(0)

    @T.prim_func(s_tir=True)
    def fixed_table(Table: T.Buffer((512,), "float32"), A: T.Buffer((n,), "float32")):
        for i in range(n):
            A[i] = Table[i]
