. ./try.bash
tirsched show input.py
cat >odd.py <<'END'
@T.prim_func(s_tir=True)
def odd(A: T.Buffer(("n", 4), "float32"), B: T.Buffer((n,), "float32"), scale: T.float32):
    n = T.int64()
    Rows = T.sblock_alloc_buffer((n,), scope="local")
    for i in T.parallel(n):
        for k in range(4):
            with T.sblock("sum"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    Rows[vi] = 0.0
                Rows[vi] += A[vi, vk]
        for i in T.thread_binding(1, thread="threadIdx.x"):
            with T.sblock("sum"):
                vi = T.axis.spatial(1, i)
                Rows[vi] *= scale
    for i in range(n):
        with T.sblock('a "b"\n\\c'):
            vi = T.axis.spatial(n, i)
            B[vi] = Rows[vi]
END
tirsched show odd.py
tirsched show odd.py --format dot
tirsched show odd.py --format json
