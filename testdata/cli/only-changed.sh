# What TVM needs to load the result: the callee, and no size named like a TypeVar.
cd "$SCRATCH"
cat >calls.py <<'END'
n = TypeVar("n")
@I.ir_module
class Kernels:
    @T.prim_func(s_tir=True)
    def caller(A: T.Buffer((n,), "float32")):
        for i in range(n):
            with T.sblock("A"):
                vi = T.axis.spatial(n, i)
                A[vi] = 0.0
        Kernels.callee(A.data)

    @T.prim_func(s_tir=True)
    def callee(A: T.Buffer(("n",), "float32")):
        n = T.int32()
        A[n - 1] = 1.0

    @T.prim_func(s_tir=True)
    def unrelated(A: T.Buffer((1,), "float32")):
        A[0] = 2.0
END
tirsched calls.py -f caller -e 'sch.unroll(sch.get_loops("A")[0])' --only-changed
