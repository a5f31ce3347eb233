# A stage that is also an output cannot be inlined, so it gets a kernel of its own.
tirsched --rules default -t cuda --report --verify --werror <<'PY' | grep -oE '^ {4}for .*|T\.sblock\("(H|Y_update)"'
@T.prim_func(s_tir=True)
def main(X: T.Buffer((32, 16), "float32"), W: T.Buffer((16, 64), "float32"), H: T.Buffer((32, 16), "float32"), Y: T.Buffer((32, 64), "float32")):
    for i, k in T.grid(32, 16):
        with T.sblock("H"):
            vi, vk = T.axis.remap("SS", [i, k])
            H[vi, vk] = T.max(X[vi, vk], T.float32(0))
    for i, j, k in T.grid(32, 64, 16):
        with T.sblock("Y"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                Y[vi, vj] = T.float32(0)
            Y[vi, vj] = Y[vi, vj] + H[vi, vk] * W[vk, vj]
PY
