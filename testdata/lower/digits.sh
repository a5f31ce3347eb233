# An offset joins the digits of a reshape or of a fused loop, also where the strides are symbolic.
. ./lower.bash
cat >"$SCRATCH/k.py" <<'END'
n = TypeVar("n")
@T.prim_func(s_tir=True)
def flattened(X: T.Buffer((2, 4, 3, 10), "float32"), Y: T.Buffer((240,), "float32")):
    for i in range(30):
        for lane in T.vectorized(8):
            Y[i * 8 + lane] = X[(i * 8 + lane) // 120, (i * 8 + lane) % 120 // 30, (i * 8 + lane) % 30 // 10, (i * 8 + lane) % 10]

@T.prim_func(s_tir=True)
def fused(X: T.Buffer((5, 4, 3, n), "float32"), Y: T.Buffer((5, 4, 3), "float32")):
    for f in T.parallel(60):
        Y[f // 12, f % 12 // 3, f % 3] = X[f // 12, f % 12 // 3, f % 3, n - 1]

@T.prim_func(s_tir=True)
def swapped(X: T.Buffer((4, 5, n), "float32"), Y: T.Buffer((5, 4), "float32")):
    for f in T.parallel(20):
        Y[f // 4, f % 4] = X[f % 4, f // 4, 0]
END
for name in flattened fused swapped; do
    lowered_body "$SCRATCH/k.py" -f $name
done
