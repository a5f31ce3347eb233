@T.prim_func(s_tir=True)
def operators(Out: T.Buffer((8,), "int32"), n: T.int32, x: T.float32, b: T.bool):
    Out[0] = (n - (n - 1)) * (n * (n // 2)) + (n + (n + 1))
    Out[1] = ~(n + 1) + ((n ^ 1) | (n & 2)) + (n << (n >> 1)) + (n & (n | 1))
    Out[2] = T.truncdiv(n, 2) + T.truncmod(n, 3) - -2
    Out[3] = T.Add(1, 2) + T.Mul(n, 1) + T.FloorMod(n, 1) + T.Sub(0, n)
    Out[4] = T.Select((not b) and (b or n < 1) and (b and n > 2) or not (n < 1), 1, 0)
    Out[5] = T.Select((n < 1) == (n < 2), 1, 0)
    T.evaluate(x / x + T.Div(x, T.float32(1)))
    T.evaluate(T.float16(2) * T.float16(3))
