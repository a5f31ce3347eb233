#!/usr/bin/env python3
"""The module."""
from tvm.script import tirx as T


# Above the function.
@T.prim_func(s_tir=True)
def copy(a: T.handle, b: T.handle):  # beside the signature
    """Copies.

    Row by row."""
    n = T.int64()
    A = T.match_buffer(a, (n, 4))
    B = T.match_buffer(b, (n, 4))
    # above the rows
    for i in range(n):  # beside the rows
        # above the columns
        for j in range(4):  # beside the columns
            with T.sblock("B"):
                vi, vj = T.axis.remap("SS", [i, j])
                # above the store
                B[vi, vj] = A[vi, vj]  # beside the store
                # below the store
# The end.
