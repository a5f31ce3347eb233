import math

ROWS, COLUMNS = 4, 8
TILE = STEP = 2
LANES: int = 4
TYPES = {"wide": "float32", "narrow": "float16"}
mirrored = lambda i, extent=COLUMNS: extent - 1 - i


def flat(indices, shape):
    """Row-major."""
    offset = 0
    for index, extent in zip(indices, shape):
        offset = offset * extent + index
    return offset


def widened(value):
    if value.dtype in ("float16", "bfloat16"):
        return T.Cast("float32", value)
    return value


@T.prim_func(s_tir=True)
def first(A: T.Buffer((ROWS, COLUMNS), TYPES["narrow"]), B: T.Buffer((ROWS * COLUMNS,))):
    for *outer, j in T.grid(ROWS, 1, COLUMNS):
        with T.sblock(f"copy_{TILE}x{STEP}_{{{A.dtype}}}"):
            vi, vj = T.axis.remap("S" * 2, [outer[0], j])
            B[flat([vi, vj], A.shape)] = widened(A[vi, mirrored(vj)]) * math.log2(math.e * math.e)
    B[0] = sum(B[k] * w for k, w in enumerate([1, 2, 3]) if k != 1)
    B[1] = sum([A[i, j] for i in reversed(range(2)) for j in range(i + 1)])
    B[2] = 1 if TYPES is not None and "wide" in TYPES and 3 not in [1, 2] else 0
    B.vstore([4], B.vload([A.shape[1].value], "float32x" + str(LANES)))


ROWS = 16


@T.prim_func
def second(A: T.Buffer((ROWS, 4), "int32"), n: T.int32):
    whole = A.view(-1)
    octets = A.view("uint8")
    part = T.decl_buffer((2, 2), "int32", data=A.data, elem_offset=4)
    for i in T.serial(4, unroll=True):
        whole[i] = octets[i, 0] + part[0, 0]
    for i in T.serial(4, annotations={"disable_unroll": True}):
        T.call_extern("void", "touch", A.ptr_to([i, 0]), n.equal(i))
    whole[n:n + 4 * T.vscale()] = T.Broadcast(0, 4 * T.vscale())
