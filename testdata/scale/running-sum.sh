# A sum of many products is cut into stages that read at most 16 buffers.
awk 'BEGIN {
    print "@T.prim_func(s_tir=True)"
    print "def main(S0: T.Buffer((8, 16), \"float32\"), W: T.Buffer((40, 16, 16), \"float32\"), S40: T.Buffer((8, 16), \"float32\")):"
    for (n = 1; n <= 40; n++) {
        print "    P" n " = T.sblock_alloc_buffer((8, 16))"
        if (n < 40) print "    S" n " = T.sblock_alloc_buffer((8, 16))"
    }
    for (n = 1; n <= 40; n++) {
        print "    for i, j, k in T.grid(8, 16, 16):\n        with T.sblock(\"P" n "\"):"
        print "            vi, vj, vk = T.axis.remap(\"SSR\", [i, j, k])"
        print "            with T.init():\n                P" n "[vi, vj] = 0.0"
        print "            P" n "[vi, vj] += S0[vi, vk] * W[" n - 1 ", vk, vj]"
        print "    for i, j in T.grid(8, 16):\n        with T.sblock(\"S" n "\"):"
        print "            vi, vj = T.axis.remap(\"SS\", [i, j])"
        print "            S" n "[vi, vj] = S" n - 1 "[vi, vj] + P" n "[vi, vj]"
    }
}' | tirsched - --rules default -t 'llvm -mcpu=znver3' --werror --verify |
    awk -F '[' '/^ *S[0-9]+\[.*\] = / { print NF - 2 " loads" }'
