@T.prim_func(s_tir=True)
def exp(A: T.Buffer((4096,), "float32"), B: T.Buffer((4096,), "float32")):
    for i in T.vectorized(4096):
        B[i] = T.exp(A[i])

@T.prim_func(s_tir=True)
def clamped_exp(A: T.Buffer((4096,), "float32"), B: T.Buffer((4096,), "float32")):
    for i in T.vectorized(4096):
        B[i] = T.exp(T.min(T.float32(0), A[i]))

@T.prim_func(s_tir=True)
def log(A: T.Buffer((4096,), "float32"), B: T.Buffer((4096,), "float32")):
    for i in T.vectorized(4096):
        B[i] = T.log(A[i])

@T.prim_func(s_tir=True)
def tanh(A: T.Buffer((4096,), "float32"), B: T.Buffer((4096,), "float32")):
    for i in T.vectorized(4096):
        B[i] = T.tanh(A[i])

@T.prim_func(s_tir=True)
def erf(A: T.Buffer((4096,), "float32"), B: T.Buffer((4096,), "float32")):
    for i in T.vectorized(4096):
        B[i] = T.erf(A[i])

@T.prim_func(s_tir=True)
def sigmoid(A: T.Buffer((4096,), "float32"), B: T.Buffer((4096,), "float32")):
    for i in T.vectorized(4096):
        B[i] = T.sigmoid(A[i])

