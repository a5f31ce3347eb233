n = TypeVar("n")


@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def clamped(x: T.int32, top: T.int32) -> T.int32:
        assert top > 0, "the top */ must be positive??/"
        return T.min(x, top)

    @T.prim_func(s_tir=True)
    def main(int: T.Buffer((n,), "int32"), top: T.int32, größe: T.Buffer((n,), "float32"), unused: T.float64):
        for switch in T.parallel(n):
            int[switch] = Module.clamped(int[switch], top)
            größe[switch] = T.call_pure_extern("float32", "cbrtf", größe[switch])
        NULL: T.int32 = 0
        while NULL < n:
            if int[NULL] == top:
                break
            NULL = NULL + 1
        T.call_extern("int32", "report", "first \"at\" the top??/\n", NULL)
