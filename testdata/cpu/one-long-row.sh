# A costly map over odd rows runs as one long row, unless an operand is the same for each row.
for case in '200, 108:A[vi, vj]' '201, 107:A[vi, vj]' '200, 132:A[vi, vj]' '200, 108:A[vi, vj] + A[0, vj]'; do
    shape=${case%%:*}
    echo "== $case"
    cat >"$SCRATCH/map.py" <<PY
@T.prim_func(s_tir=True)
def squash(A: T.Buffer(($shape), "float32"), B: T.Buffer(($shape), "float32")):
    for i, j in T.grid($shape):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = T.tanh(${case#*:})
PY
    tirsched "$SCRATCH/map.py" --rules default -t 'llvm -mcpu=haswell' --verify --werror | grep -E '^ *for '
done
