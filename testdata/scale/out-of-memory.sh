# Sanitizers reserve more address space than this limit gives.
cd "$SCRATCH"
cat >large.py <<'END'
@T.prim_func(s_tir=True)
def main(A: T.Buffer((10000, 10000), "int32")):
    A[0, 0] = 1
END
if ! (ulimit -v 500000 && tirsched --version) >/dev/null 2>&1; then
    echo "memory cannot be limited here"
    exit 77
fi
ulimit -v 500000
tirsched verify large.py large.py
