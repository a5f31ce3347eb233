from tvm.script import tirx as T

ROWS = 8


@T.prim_func
def row_norms(a: T.handle, Out: T.Buffer(ROWS, dtype="float32")) -> None:
    cols = T.int64()
    A = T.match_buffer(a, [ROWS, cols])
    Sum = T.sblock_alloc_buffer((ROWS,))
    for ik in T.grid(ROWS, A.shape[1]):
        with T.sblock("sum"):
            vi, vk = T.axis.remap("SR", ik)
            with T.init():
                Sum[vi] = 0
            Sum[vi] += A[vi, vk] * A[vi, vk]
    for i in T.serial(0, ROWS):
        with T.sblock("root_of"):
            vi = T.axis.S(ROWS, i)
            T.reads([Sum[vi : vi + 1]])
            Out[vi] = T.sqrt(Sum[vi] / 2, dtype="float32") if 0 <= vi < 4 else -Sum[vi]
