# Short vectors are rounded in registers that the instruction can name, though AVX-512 has more.
[ "$(uname -m)" = x86_64 ] || { echo 'this is no x86' && exit 77; }
cd "$SCRATCH" || exit
cat >k.py <<'PY'
@T.prim_func(s_tir=True)
def main(A: T.Buffer((48,), "bfloat16"), B: T.Buffer((48,), "bfloat16")):
    for i in T.vectorized(48):
        B[i] = T.ceil(A[i]) - T.floor(A[i]) * T.trunc(A[i]) + T.round(A[i])
PY
for cpu in x86-64 x86-64-v3; do
    tirsched emit k.py -t "llvm -mcpu=$cpu" -o k.c
    ${CC:-cc} -O2 -march=x86-64-v4 -Wall -Wextra -Werror -c k.c && echo "$cpu: builds"
done
