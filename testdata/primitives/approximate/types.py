@T.prim_func(s_tir=True)
def main(
    H: T.Buffer((8,), "float16"),
    D: T.Buffer((8,), "float64"),
    W: T.Buffer((8,), "bfloat16"),
    V: T.Buffer((2,), "float32x4"),
    G: T.Buffer((8,), "float32"),
):
    for i in range(8):
        H[i] = T.tanh(H[i])
        D[i] = T.exp(D[i])
        W[i] = T.exp(W[i])
        G[i] = T.if_then_else(i < 7, T.sigmoid(T.log(T.fabs(G[i + 1]))), T.sin(G[i]))
    for j in range(2):
        V[j] = T.erf(V[j])
