# Each stage reads the one before twice, and the rules cut it in two. Each part is proved once, and
# not again for every way down the chain.
{
    echo '@T.prim_func(s_tir=True)'
    echo 'def main(B0: T.Buffer((8, 32), "float32"), B60: T.Buffer((8, 32), "float32")):'
    for i in $(seq 59); do echo "    B$i = T.sblock_alloc_buffer((8, 32))"; done
    for i in $(seq 60); do
        cat <<PY
    for i, j in T.grid(8, 32):
        with T.sblock("B$i"):
            vi, vj = T.axis.remap("SS", [i, j])
            B${i}[vi, vj] = T.if_then_else(vj < 16, B$((i - 1))[vi, vj + 16], T.tanh(B$((i - 1))[vi, vj - 16]))
PY
    done
} | tirsched - --rules default -t llvm --werror --trace - -o /dev/null | grep -c loop_partition
