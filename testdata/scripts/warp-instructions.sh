# The classic dialect writes a warp's instructions under other names, and with a type.
cd "$SCRATCH" || exit
cat >classic.py <<'PY'
from tvm.script import tir as T
@T.prim_func
def f(A: T.Buffer((32, 8), "float16"), C: T.Buffer((32, 8), "float32")):
    T.evaluate(T.mma_fill(8, C.data, 0, dtype="float32"))
    T.ptx_ldmatrix("float16", False, 4, ".b16", A.data, 8, A.data, 3)
    T.evaluate(T.ptx_mma("m16n8k16", "row", "col", "fp16", "fp16", "fp32", A.data, 0, A.data, 4, C.data, 0, False, dtype="float32"))
    T.mma_store("float32", 16, 16, C.data, C.data, 0, 16)
PY
tirsched fmt classic.py --dialect 0.27 | tee new.py | tail -n 4
tirsched fmt new.py --dialect classic | tail -n 4
