# Before the function.
@T.prim_func(s_tir=True)
def commented(
    A: T.Buffer((8,), "float32"),  # the input
    B: T.Buffer((8,), "float32"),
):  # beside the signature
    """A docstring
    of two lines."""
    # About the allocation.
    C = T.sblock_alloc_buffer((8,))
    # Before the loop, größer als ASCII.
    for i in range(8):  # beside the loop
        with T.sblock("copy"):  # beside the block
            vi = T.axis.spatial(8, i)  # about the axis
            # Before the store.
            C[vi] = (A[vi]  # within the store
                     + 1)  # beside the store
            # At the end of the block.
    # Between the loops.
    for i in range(8):
        if i < 4:
            B[i] = C[i]
        else:  # beside the else
            # Nothing to do.
            pass
    # At the end of the function.
