@T.prim_func(s_tir=True)
def masks(A: T.Buffer((103,), "int8"), M: T.Buffer((103,), "bool"), row: T.int64, B: T.Buffer((103,), "float64"), N: T.Buffer((3, 103), "bool")):
    for i in T.vectorized(103):
        B[i] = T.Select(M[i], T.Cast("float64", A[i]), T.float64(0.5)) + T.Cast("float64", A[i] < T.int8(3))
    for i in T.vectorized(103):
        N[0, i] = M[i] and T.Cast("bool", A[i])
    for i in T.vectorized(103):
        N[1, i] = not B[i] < T.float64(1)
    for i in T.vectorized(T.int64(103)):
        N[2, i] = i <= row

@T.prim_func(s_tir=True)
def divisions(A: T.Buffer((103,), "int8"), B: T.Buffer((3, 103), "int8")):
    for i in T.vectorized(103):
        B[0, i] = A[i] // T.int8(7)
    for i in T.vectorized(103):
        B[1, i] = A[i] % T.int8(-5)
    for i in T.vectorized(103):
        B[2, i] = T.int8(100) // (A[i] | T.int8(1))

@T.prim_func(s_tir=True)
def words(A: T.Buffer((103,), "int64"), B: T.Buffer((4, 103), "int8")):
    for i in T.vectorized(103):
        B[0, i] = T.Cast("int8", A[i])
    for i in T.vectorized(103):
        B[1, i] = T.Cast("int8", T.popcount(A[i]))
    for i in T.vectorized(103):
        B[2, i] = T.popcount(B[0, i])
    for i in T.vectorized(103):
        B[3, i] = T.Cast("int8", T.popcount(T.Cast("uint32", i)))
