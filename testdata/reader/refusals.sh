# Each case is the body of a function, with \n between lines.
refuse() {
    {
        echo '@T.prim_func(s_tir=True)'
        echo 'def f(A: T.Buffer((8,), "float32"), X: T.Buffer((4, 4), "int32"), n: T.int32, p: T.handle):'
        printf '%b\n' "$1" | sed 's/^/    /'
    } | tirsched fmt - 2>&1 && echo ACCEPTED
    return 0
}

echo '== Syntax'
refuse 'for i in range(8)\n    A[i] = 0'
refuse 'A[0] = (1 +\nA[1] = 2'
refuse 'A[0] = A[1)'
refuse 'A[0] = 1 +'
refuse 'A[0] = T.max(1 2)'
refuse 'A[0] = 1\n    A[1] = 2'
refuse 'for i in range(8):\nA[i] = 0'
refuse 'for i in range(8):\n        A[i] = 0\n    A[i] = 1'
refuse 'for i in range(8):\n\tA[i] = 0\n    A[i] = 1'
refuse 'with T.sblock("open):\n    A[0] = 1'
refuse 'with T.sblock(\xe2\x80\x9cx\xe2\x80\x9d):\n    A[0] = 1'
refuse 'if n > 0 && n < 4:\n    A[0] = 1'
refuse 'X[0, 0] = 017'
refuse 'T.call_extern("void", "a\\x0")'

echo '== Names'
refuse 'for index in range(8):\n    A[indx] = 0'
refuse 'for i in range(8):\n    A[i] = 0\nA[i] = 1'
refuse 'A[0] = T.sqr(A[1])'
refuse 'A[0] = exp(A[1])'
refuse 'B = T.sblock_alloc_buffer((8,), "flaot32")'
refuse 'B = T.sblock_alloc_buffer((8,), scop="shared")'
refuse 'T.evaluate(A.dat)'
refuse 'with T.block("old"):\n    A[0] = 1'

echo '== Types'
refuse 'X[0] = 1'
refuse 'A[0, 1] = 1'
refuse 'A[0.5] = 1'
refuse 'A[0] = A + 1'
refuse 'A = 1'
refuse 'X[0, 0] = n / 2'
refuse 'X[0, 0] = n // 0'
refuse 'X[0, 0] = n << 32'
refuse 'X[0, 0] = T.int8(300)'
refuse 'A[0] = A[1] % 2'
refuse 'A[0:4] = A[0:2]'
refuse 'A[0] = T.if_then_else(n, 1, 2)'
refuse 'A[0] = T.reinterpret("float16", n)'
refuse 'A[0] = T.exp(1, 2)'
refuse 'A[0], A[1] = A[1], A[0]'
refuse 'X[0, 0] = T.min(n, 1, 2)'
refuse 'X[0, 0] = T.max_value("uint64")'
refuse 'A[0] = A[1] = 0'

echo '== Python'
refuse 'with T.sblock(f"b{n}"):\n    A[0] = 1'
refuse 'with T.sblock(f"b{1"):\n    A[0] = 1'
refuse 'A[0] = 1 if n in [1, 2] else 0'
refuse 'A[0] = {"a": 1}["b"]'
refuse 'A[0] = math.sqrt(-1)'

echo '== Structure'
refuse 'vi = T.axis.spatial(8, 0)'
refuse 'for i, j in T.grid(8):\n    A[i] = 0'
refuse 'for i in [1, 2]:\n    A[i] = 0'
refuse 'for i in range(8, 0, -1):\n    A[i] = 0'
refuse 'for i in range(8):\n    with T.sblock("b"):\n        v = T.axis.remap("S", [i + 1])'
refuse 'for i in range(8):\n    with T.sblock("b"):\n        v = T.axis.remap("SS", [i])'
refuse 'with T.sblock("b"):\n    T.reads(A[0])\n    T.reads(A[1])'
refuse 'with T.sblock("b"):\n    if n > 0:\n        with T.init():\n            A[0] = 0'
refuse 'with T.sblock("b"):\n    B = T.match_buffer(A[0:4], (2,))'
refuse 'with T.sblock("b"):\n    B = T.match_buffer(A[0:4], (4,), "int8")'
refuse 'T.sblock("b")'
refuse 'break'
refuse 'size = X[0, 0]\nB = T.match_buffer(p, (size,))'

echo '== Constants of the file'
with_constants() {
    printf '%b\n@T.prim_func\ndef f(A: T.Buffer((N,))):\n    A[0] = 0\n' "$1" |
        tirsched fmt - 2>&1 && echo ACCEPTED
    return 0
}
with_constants 'import os\nN = int(os.environ["N"])'
with_constants 'N = 4 // 0'
with_constants 'def size():\n    while True:\n        pass\nN = size()'
