@T.prim_func(s_tir=True)
def literals(F: T.Buffer((16,), "float32"), H: T.Buffer((4,), "float16"), U: T.Buffer((4,), "uint8"), L: T.Buffer((8,), "int64")):
    T.func_attr({'quotes': 'it\'s "x"', "escapes": "a\tb\\n\x41\u00e9", "raw": r"\d", "joined": "a" 'b', "list": (1, 2.5, None, True)})
    F[0] = 1_000.5e-3 + 7 // 2 + 2 ** 3
    F[1] = T.float32("-inf")
    F[2] = T.min_value("float32")
    F[3] = F[0] * 1 + 0
    H[0] = 0.1
    H[1] = H[0] * 2
    U[0] = U[1] >> 4 & 0x0F
    U[1] = 0b101
    L[0] = 3_000_000_000
    L[1] = -9223372036854775808
    L[2] = T.ceildiv(L[0], 4) + max(1, 2)
    L[3] = T.Cast("int64", T.uint64(18446744073709551615) > 1)
