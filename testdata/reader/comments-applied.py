# Above the function.
@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 8)), C: T.Buffer((8,)), D: T.Buffer((8,))):
    """Sums of doubled rows, plus one."""
    B = T.sblock_alloc_buffer((8, 8))  # beside an allocation
    # Above the doubling.
    for i, j in T.grid(8, 8):
        with T.sblock("B"):  # beside the block B
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj] * 2  # beside the doubling
    # Above the sum.
    for i, k in T.grid(8, 8):  # beside its loops
        # Above the block C.
        with T.sblock("C"):
            # At the top of C.
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                C[vi] = 0  # beside the init
            # Above the update.
            C[vi] += B[vi, vk]
    # Above the last nest.
    for i in range(8):
        with T.sblock("D"):  # beside the block D
            vi = T.axis.spatial(8, i)
            D[vi] = C[vi] + 1  # beside the last store
    # At the end.
