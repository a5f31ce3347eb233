# A total that is copied to every output may be added in another order, whatever the inputs.
cat >"$SCRATCH/total.py" <<'PY'
@T.prim_func(s_tir=True)
def main(A: T.Buffer((60, 70), "float32"), B: T.Buffer((200,), "float32")):
    S = T.sblock_alloc_buffer(())
    for i, j in T.grid(60, 70):
        with T.sblock("S"):
            vi, vj = T.axis.remap("RR", [i, j])
            with T.init():
                S[()] = 0.0
            S[()] = S[()] + (A[vi, vj] + 0.3)
    for i in range(200):
        B[i] = S[()]
PY
tirsched "$SCRATCH/total.py" -e 'sch.reorder("S.j", "S.i")' -o "$SCRATCH/turned.py"
alarms=0
for seed in {1..100}; do
    tirsched verify "$SCRATCH/total.py" "$SCRATCH/turned.py" --seed "$seed" >/dev/null 2>&1 || alarms=$((alarms + 1))
done
echo "$alarms false alarms"
