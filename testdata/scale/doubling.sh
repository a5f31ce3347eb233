# Indices that use the one before twice would double at every link.
cd "$SCRATCH"
opening() {
    printf '@T.prim_func(s_tir=True)\ndef main(B0: T.Buffer((60,), "int32"), B40: T.Buffer((60,), "int32")):\n'
}
nest() {
    printf '    for i in range(60):\n        with T.sblock("B%d"):\n' "$1"
    printf '            v = T.axis.remap("S", [i])\n'
}

{
    opening
    for k in $(seq 39); do echo "    B$k = T.sblock_alloc_buffer((60,), \"int32\")"; done
    for k in $(seq 40); do
        nest "$k"
        echo "            B${k}[v] = B$((k - 1))[v % $((k % 4 + 2)) * $((60 / (k % 4 + 2))) + v // $((k % 4 + 2))]"
    done
} >shuffles.py
tirsched shuffles.py --werror --rules default -t cuda -o scheduled.py
echo "shuffles: $(grep -c 'T.sblock("B' scheduled.py) blocks remain"
tirsched verify shuffles.py scheduled.py

{
    opening
    nest 40
    echo '            x0: T.let = v'
    for k in $(seq 40); do echo "            x$k: T.let = x$((k - 1)) % 3 * 20 + x$((k - 1)) // 3"; done
    echo '            B40[v] = B0[x40]'
} >lets.py
tirsched fmt lets.py | grep T.reads
tirsched check lets.py

cat >rounds.py <<'END'
for n in range(40):
    outer, inner = sch.split(sch.get_loops("B40")[0], [None, n % 4 + 2])
    sch.reorder(inner, outer)
    sch.fuse(inner, outer)
END
tirsched shuffles.py -r rounds.py 2>&1 | head -n 1 || true
