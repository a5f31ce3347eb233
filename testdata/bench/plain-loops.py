# The kernels whose times docs/cpu.md gives under "Plain loops".

@T.prim_func(s_tir=True)
def matmul(A: T.Buffer((384, 384), "float32"), B: T.Buffer((384, 384), "float32"), C: T.Buffer((384, 384), "float32")):
    T.func_attr({"tirx.noalias": True})
    for i, j in T.grid(384,384):
        acc: T.float32 = T.float32(0)
        for k in range(384):
            acc = acc + A[i, k] * B[k, j]
        C[i, j] = T.max(acc, T.float32(0))

@T.prim_func(s_tir=True)
def convolution(X: T.Buffer((32, 56, 56), "float32"), W: T.Buffer((32, 32, 3, 3), "float32"), Bi: T.Buffer((32,), "float32"), Y: T.Buffer((32, 56, 56), "float32")):
    T.func_attr({"tirx.noalias": True})
    for f, y, x in T.grid(32, 56, 56):
        acc: T.float32 = Bi[f]
        for c, r, s in T.grid(32, 3, 3):
            if 0 <= y + r - 1 and y + r - 1 < 56 and 0 <= x + s - 1 and x + s - 1 < 56:
                acc += X[c, y + r - 1, x + s - 1] * W[f, c, r, s]
        Y[f, y, x] = T.max(acc, T.float32(0))

@T.prim_func(s_tir=True)
def attention(Q: T.Buffer((4, 128, 64), "float32"), K: T.Buffer((4, 128, 64), "float32"), V: T.Buffer((4, 128, 64), "float32"), O: T.Buffer((4, 128, 64), "float32")):
    T.func_attr({"tirx.noalias": True})
    S = T.alloc_buffer((128,), "float32")
    for h, i in T.grid(4, 128):
        for j in range(128):
            S[j] = T.float32(0)
            for d in range(64):
                S[j] += Q[h, i, d] * K[h, j, d]
        m: T.float32 = T.min_value("float32")
        for j in range(128):
            m = T.max(m, S[j])
        z: T.float32 = T.float32(0)
        for j in range(128):
            S[j] = T.exp(S[j] - m)
            z += S[j]
        for d in range(64):
            acc: T.float32 = T.float32(0)
            for j in range(128):
                acc += S[j] / z * V[h, j, d]
            O[h, i, d] = acc

@T.prim_func(s_tir=True)
def softmax(X: T.Buffer((512, 768), "float32"), Y: T.Buffer((512, 768), "float32")):
    T.func_attr({"tirx.noalias": True})
    for i in range(512):
        m: T.float32 = T.min_value("float32")
        for j in range(768):
            m = T.max(m, X[i, j])
        s: T.float32 = T.float32(0)
        for j in range(768):
            Y[i, j] = T.exp(X[i, j] - m)
            s = s + Y[i, j]
        for j in range(768):
            Y[i, j] = Y[i, j] / s

@T.prim_func(s_tir=True)
def layer_norm(X: T.Buffer((512, 768), "float32"), G: T.Buffer((768,), "float32"), Bi: T.Buffer((768,), "float32"), Y: T.Buffer((512, 768), "float32")):
    T.func_attr({"tirx.noalias": True})
    for i in range(512):
        mean = T.alloc_buffer((1,), "float32", scope="local")
        var = T.alloc_buffer((1,), "float32", scope="local")
        mean[0] = T.float32(0)
        for j in range(768):
            mean[0] += X[i, j]
        mean[0] = mean[0] / T.float32(768)
        var[0] = T.float32(0)
        for j in range(768):
            d = X[i, j] - mean[0]
            var[0] += d * d
        r = T.rsqrt(var[0] / T.float32(768) + T.float32(1e-5))
        for j in range(768):
            Y[i, j] = (X[i, j] - mean[0]) * r * G[j] + Bi[j]

@T.prim_func(s_tir=True)
def nearest_centre(X: T.Buffer((4096, 32), "float32"), Ce: T.Buffer((64, 32), "float32"), I: T.Buffer((4096,), "int32")):
    T.func_attr({"tirx.noalias": True})
    for i in range(4096):
        best: T.float32 = T.max_value("float32")
        at: T.int32 = 0
        for c in range(64):
            d: T.float32 = T.float32(0)
            for k in range(32):
                t = X[i, k] - Ce[c, k]
                d += t * t
            if d < best:
                best = d
                at = c
        I[i] = at

@T.prim_func(s_tir=True)
def forces(P: T.Buffer((2048, 3), "float32"), M: T.Buffer((2048,), "float32"), F: T.Buffer((2048, 3), "float32")):
    T.func_attr({"tirx.noalias": True})
    for i in range(2048):
        fx: T.float32 = T.float32(0)
        fy: T.float32 = T.float32(0)
        fz: T.float32 = T.float32(0)
        for j in range(2048):
            dx = P[j, 0] - P[i, 0]
            dy = P[j, 1] - P[i, 1]
            dz = P[j, 2] - P[i, 2]
            inv = T.rsqrt(dx * dx + dy * dy + dz * dz + T.float32(0.01))
            w = M[j] * inv * inv * inv
            fx += dx * w
            fy += dy * w
            fz += dz * w
        F[i, 0] = fx
        F[i, 1] = fy
        F[i, 2] = fz

@T.prim_func(s_tir=True)
def complex_product(a: T.Buffer((131072, 2), "float32"), b: T.Buffer((131072, 2), "float32"), c: T.Buffer((131072, 2), "float32")):
    T.func_attr({"tirx.noalias": True})
    for i in range(131072):
        c[i, 0] = a[i, 0] * b[i, 0] - a[i, 1] * b[i, 1]
        c[i, 1] = a[i, 0] * b[i, 1] + a[i, 1] * b[i, 0]
