# Inputs and outputs travel as .npy files, whose shapes give the sizes.
set +e
cd "$SCRATCH" || exit
cat >k.py <<'PY'
n = TypeVar("n")
m = TypeVar("m")
@T.prim_func(s_tir=True)
def count(start: T.int16, B: T.Buffer((n * 2 + 1,), "int16")):
    for i in range(n * 2 + 1):
        B[i] = start + T.Cast("int16", i)
@T.prim_func(s_tir=True)
def ends(A: T.Buffer((m * 2 + 1,), "int16"), scale: T.float32, B: T.Buffer((2, m), "bfloat16"), C: T.Buffer((3,), "uint8")):
    for i, j in T.grid(2, m):
        B[i, j] = T.Cast("bfloat16", T.Cast("float32", A[i * m + j]) * scale)
    C[1] = T.uint8(7)
@T.prim_func(s_tir=True)
def widen(B: T.Buffer((2, 2), "bfloat16"), C: T.Buffer((2, 2), "float32")):
    for i, j in T.grid(2, 2):
        C[i, j] = T.Cast("float32", B[i, j])
PY
show() { head -c 128 "$1" | tail -c 118 | xargs -d '\n' | sed 's/ *$//' && od -An -j 128 -t "$2" "$1"; }
tirsched run k.py -f count --bind n=2 --bind start=-1 -o first && show first/B.npy d2
tirsched run k.py -f ends --input A=first/B.npy --bind scale=0.5 -o second && ls second
show second/B.npy x2
show second/C.npy u1
echo '== bfloat16, as NumPy saves it'
LC_ALL=C sed '1s/<u2/<V2/' second/B.npy >raw.npy
tirsched run k.py -f widen --input B=raw.npy -o third && show third/C.npy f4
echo '== mistakes'
try() { tirsched run k.py -o none "$@" 2>&1 | head -n 1; }
try
try -f count --bind start=1
try -f count --bind n=2 --bind start=40000
try -f count --bind n=-5 --bind start=1
try -f count --bind nn=2
try -f ends --input X=first/B.npy
try -f ends --input A=second/C.npy
try -f ends --input A=first/B.npy --bind m=3
try -f ends --input A=k.py
head -c 130 first/B.npy >short.npy
try -f ends --input A=short.npy
ls
