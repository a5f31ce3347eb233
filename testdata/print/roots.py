@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def implied(A: T.Buffer((), "int32")):
        with T.sblock("set"):
            v = T.axis.spatial(1, 0)
            A[()] = v
    @T.prim_func(s_tir=True)
    def annotated(A: T.Buffer((), "int32")):
        with T.sblock("root"):
            T.sblock_attr({"key": 1})
            with T.sblock("set"):
                A[()] = 0
    @T.prim_func
    def without_blocks(A: T.Buffer((), "int32")):
        A[()] = 0
