# The end of a row updates some lanes of a vector of partial sums, and stores all of them.
cd "$SCRATCH"
for length in 268 269 271 272; do
    cat >sums.py <<PY
@T.prim_func(s_tir=True)
def sums(A: T.Buffer((3, $length), "int32"), S: T.Buffer((3,), "int32")):
    for i, k in T.grid(3, $length):
        with T.sblock("S"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                S[vi] = 0
            S[vi] = S[vi] + A[vi, vk] % 1000
PY
    echo "== $length"
    tirsched sums.py --rules default -t 'llvm -mcpu=haswell' --verify-native |
        tirsched emit - -t 'llvm -mcpu=haswell' | sed -n 's/^ *\(store_[a-z0-9]*([^,]*\),.* piece = .*\(\(, [0-9]*\)\{8\}\)); }));$/\1\2/p'
done
echo '== four lanes reach sixteen by way of eight'
sed 's/272/277/g' sums.py | tirsched emit - --rules default -t 'llvm -mcpu=znver4' --lang tir |
    grep -o 'T.Shuffle(\[piece, piece\], \[[0-9, ]*\])' | sort -u
