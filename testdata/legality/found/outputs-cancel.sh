# Where every output cancels to 0, a sum in another order leaves only its rounding.
cat >"$SCRATCH/zero.py" <<'END'
@T.prim_func(s_tir=True)
def main(A: T.Buffer((64,), "float32"), Z: T.Buffer((1,), "float32")):
    S = T.sblock_alloc_buffer((2,))
    for k in range(64):
        with T.sblock("first"):
            vk = T.axis.reduce(64, k)
            with T.init():
                S[0] = T.float32(0)
            S[0] = S[0] + A[vk]
    for k in range(64):
        with T.sblock("second"):
            vk = T.axis.reduce(64, k)
            with T.init():
                S[1] = T.float32(0)
            S[1] = S[1] + A[vk]
    Z[0] = S[0] - S[1]
END
cd "$SCRATCH"
sed 's/S\[1\] + A\[vk\]/S[1] + A[63 - vk]/' zero.py >backwards.py
sed 's/S\[1\] + A\[vk\]/S[1] + A[vk] * T.float32(1.001)/' zero.py >scaled.py
tirsched verify zero.py backwards.py
tirsched verify zero.py scaled.py 2>&1 | head -1 | cut -d: -f1,2
