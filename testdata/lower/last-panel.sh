# The last panel of a product is stored apart from the others, in pieces that do not overlap.
for columns in 54 102 107; do
    tirsched -e 'i, j, k = sch.get_loops("C"); sch.pad_einsum("C", [1, 48, 1]); panel, across = sch.split(j, [None, 48])
sch.reorder(k, across); sch.reverse_compute_at("C_pad", panel); sch.vectorize(across); sch.decompose_reduction("C", k)' \
        --verify-native -t 'llvm -mcpu=znver5' -o "$SCRATCH/out.py" <<PY
@T.prim_func(s_tir=True)
def product(A: T.Buffer((3, 8), "float32"), B: T.Buffer((8, $columns), "float32"), C: T.Buffer((3, $columns), "float32")):
    for i, j, k in T.grid(3, $columns, 8):
        with T.sblock("C"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                C[vi, vj] = T.float32(0)
            C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]
PY
    echo "== $columns"
    tirsched emit "$SCRATCH/out.py" --lang tir -t 'llvm -mcpu=znver5' | sed -E 's/T\.int64\((-?[0-9]+)\)/\1/g' |
        sed -nE 's/^ *C\[.* = //p'
done
