# verify --native, and --verify-native.
set +e
cd ../verify || exit
tirsched verify --native matmul.py tiled.py
tirsched verify --native matmul.py tiled.py --bind n=300
sed 's/vk\] \* B\[vk/vk] * B[T.max(vk, 1)/' tiled.py | tirsched verify --native matmul.py - | sed 's/ is .* (with/ ... (with/'
echo "[exit ${PIPESTATUS[1]}]"
tirsched ../cpu/matmul.py --rules default -t native --verify-native -o "$SCRATCH/out.py" && echo written

# Sizes start where no parameter is empty, unless they were asked for.
tirsched verify --native ../rules/derived-sizes.py ../rules/derived-sizes.py -f unpadded
tirsched verify --native ../rules/derived-sizes.py ../rules/derived-sizes.py -f unpadded --bind h=1 2>&1 | head -n 1

# A float that is rounded may land on the next integer now and then, but not as a rule.
cat >"$SCRATCH/rounded.py" <<'END'
@T.prim_func(s_tir=True)
def main(X: T.Buffer((20000,), "float32"), Q: T.Buffer((20000,), "int8")):
    for i in range(20000):
        Q[i] = T.Cast("int8", T.floor(X[i] * 10.0 + 0.5))
END
for half in 0.501 0.9; do
    sed "s/0\\.5/$half/" "$SCRATCH/rounded.py" | tirsched verify --native "$SCRATCH/rounded.py" - | cut -d : -f 2
done
sed 's/0\.5/0.501/' "$SCRATCH/rounded.py" | tirsched verify --native "$SCRATCH/rounded.py" - --rtol 0 | cut -d : -f 2
