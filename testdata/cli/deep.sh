# A sum as deep as the reader allows overflows no stack, even under a small hard limit.
cd "$SCRATCH"
{
    printf '@T.prim_func\ndef f(A: T.Buffer((8,), "int32"), n: T.int32):\n    A[0] = n'
    printf ' + n%.0s' {1..49000}
} >deep.py
tirsched fmt deep.py | wc -c
(ulimit -s 1024 && tirsched diff deep.py deep.py && echo same)
