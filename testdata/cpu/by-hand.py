@T.prim_func(s_tir=True)
def terms_in_the_middle(A: T.Buffer((12, 20), "float32"), B: T.Buffer((20, 32), "float32"), C: T.Buffer((12, 32), "float32")):
    for i, k, j in T.grid(12, 20, 32):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.float32(0)
            C[vi, vj] = A[vi, vk] * B[vk, vj] + C[vi, vj]

@T.prim_func(s_tir=True)
def residual_from_bias(A: T.Buffer((13, 20), "float32"), B: T.Buffer((20, 30), "float32"), bias: T.Buffer((30,), "float32"), C: T.Buffer((13, 30), "float32")):
    for i, j, k in T.grid(13, 30, 20):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = bias[vj]
            C[vi, vj] = C[vi, vj] - A[vi, vk] * B[vk, vj]

@T.prim_func(s_tir=True)
def shortest_paths(A: T.Buffer((13, 20), "int32"), B: T.Buffer((20, 30), "int32"), C: T.Buffer((13, 30), "int32")):
    for i, j, k in T.grid(13, 30, 20):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.max_value("int32")
            C[vi, vj] = T.min(C[vi, vj], A[vi, vk] + B[vk, vj])

@T.prim_func(s_tir=True)
def accumulate(A: T.Buffer((12, 20), "float32"), B: T.Buffer((20, 32), "float32"), C: T.Buffer((12, 32), "float32")):
    for i, j, k in T.grid(12, 32, 20):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]

@T.prim_func(s_tir=True)
def by_columns(A: T.Buffer((40, 16), "float32"), B: T.Buffer((40, 16), "float32"), C: T.Buffer((40, 16), "float32")):
    for j, i in T.grid(16, 40):
        with T.sblock("both"):
            vj, vi = T.axis.remap("SS", [j, i])
            x: T.let = A[vi, vj] + T.float32(1)
            B[vi, vj] = x * x
            C[vi, vj] = x

@T.prim_func(s_tir=True)
def terms_outside(A: T.Buffer((6, 64), "float32"), S: T.Buffer((6,), "float32")):
    for k, i in T.grid(64, 6):
        with T.sblock("S"):
            vk, vi = T.axis.remap("RS", [k, i])
            with T.init():
                S[vi] = T.float32(0)
            S[vi] = S[vi] + A[vi, vk]

@T.prim_func(s_tir=True)
def from_first(A: T.Buffer((16, 50), "float32"), M: T.Buffer((16,), "float32")):
    for i, k in T.grid(16, 50):
        with T.sblock("M"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                M[vi] = A[vi, 0]
            M[vi] = T.max(M[vi], A[vi, vk])

@T.prim_func(s_tir=True)
def wide_window(A: T.Buffer((3, 40), "float32"), W: T.Buffer((9,), "float32"), B: T.Buffer((3, 32), "float32")):
    for c, x, r in T.grid(3, 32, 9):
        with T.sblock("B"):
            vc, vx, vr = T.axis.remap("SSR", [c, x, r])
            with T.init():
                B[vc, vx] = T.float32(0)
            B[vc, vx] = B[vc, vx] + A[vc, vx + vr] * W[vr]

@T.prim_func(s_tir=True)
def short_rounds(A: T.Buffer((30, 8), "float32"), B: T.Buffer((8,), "float32"), C: T.Buffer((30, 8), "float32")):
    for t in range(30):
        for i in range(8):
            with T.sblock("B"):
                vt, vi = T.axis.remap("SS", [t, i])
                B[vi] = A[vt, vi] + T.float32(1)
        for i in range(8):
            with T.sblock("C"):
                vt, vi = T.axis.remap("SS", [t, i])
                C[vt, vi] = B[7 - vi]

@T.prim_func(s_tir=True)
def short_pixels(A: T.Buffer((128, 64), "float32"), tint: T.Buffer((3,), "float32"), B: T.Buffer((128, 64, 3), "float32")):
    for y, x, c in T.grid(128, 64, 3):
        with T.sblock("B"):
            vy, vx, vc = T.axis.remap("SSS", [y, x, c])
            B[vy, vx, vc] = A[vy, vx] * tint[vc]
