@T.prim_func(s_tir=True)
def scan(A: T.Buffer((8,), "int32")):
    for i in range(1, 8):
        A[i] += A[i - 1]

@T.prim_func(s_tir=True)
def scatter(X: T.Buffer((8,), "int32"), H: T.Buffer((8,), "int32")):
    for i in range(8):
        H[X[i] % 8] += 1

@T.prim_func(s_tir=True)
def diagonal(A: T.Buffer((8, 8), "int32")):
    for i in range(8):
        A[i, i] = 1

@T.prim_func(s_tir=True)
def triangle(A: T.Buffer((8, 8), "int32"), S: T.Buffer((8,), "int32")):
    for i in range(8):
        S[i] = 0
        for k in range(i + 1):
            S[i] += A[i, k]

# The let holds the running total, not the value from which that starts.
@T.prim_func(s_tir=True)
def running_total(S: T.Buffer((1,), "int32"), A: T.Buffer((8,), "int32"), B: T.Buffer((8,), "int32")):
    for i in range(8):
        so_far: T.let = S[0]
        S[0] = so_far + A[i]
        B[i] = so_far

@T.prim_func(s_tir=True)
def scheduled(A: T.Buffer((8,), "int32")):
    for i in T.parallel(8):
        A[i] = 1

@T.prim_func(s_tir=True)
def jump(A: T.Buffer((8,), "int32")):
    for i in range(8):
        if A[i] == 0:
            break
        A[i] = 1

@T.prim_func(s_tir=True)
def idle(A: T.Buffer((8,), "int32")):
    for i in range(8):
        x = A[i]

@T.prim_func(s_tir=True)
def automatic_copy(A: T.Buffer((8,), "int32"), B: T.Buffer((8,), "int32")):
    with T.sblock("copy"):
        T.sblock_attr({"auto_copy": True})
        for i in range(8):
            B[i] = A[i]
