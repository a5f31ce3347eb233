# Short rows run as one, whether or not the constants have the type of the symbolic size.
cat >"$SCRATCH/plain.py" <<'END'
n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(X: T.Buffer((n, 20, 10), "float32"), M: T.Buffer((20, 10), "float32"), Y: T.Buffer((n, 20, 10), "float32")):
    for b, i, j in T.grid(n, 20, 10):
        with T.sblock("Y"):
            vb, vi, vj = T.axis.remap("SSS", [b, i, j])
            Y[vb, vi, vj] = X[vb, vi, vj] - M[vi, vj]
END
sed -E 's/\b([12]0)\b/T.int64(\1)/g' "$SCRATCH/plain.py" >"$SCRATCH/wide.py"
for input in plain wide; do
    tirsched "$SCRATCH/$input.py" --rules default -t 'llvm -mcpu=znver3' --werror --verify | grep -E '^ *for '
done
