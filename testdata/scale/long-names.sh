# Each split and fuse in turn doubles the loop's name, until the name starts over.
cd "$SCRATCH"
cat >copy.py <<'END'
@T.prim_func(s_tir=True)
def copy(A: T.Buffer((64,), "float32"), B: T.Buffer((64,), "float32")):
    for row in range(64):
        with T.sblock("B"):
            v = T.axis.remap("S", [row])
            B[v] = A[v]
END
for _ in $(seq 64); do
    echo 'sch.fuse(*sch.split(sch.get_loops("B")[0], [None, 8]))'
done >steps.py
tirsched copy.py -r steps.py | grep ' for '

# Each set_scope adds to the buffer's name, until that stops growing.
cd - >/dev/null
../../tests/bench/generate chain 2 >"$SCRATCH/chain.py"
cd "$SCRATCH"
for _ in $(seq 100); do
    echo 'sch.set_scope("B1", 0, "local"); sch.set_scope("B1", 0, "global")'
done >steps.py
tirsched chain.py -r steps.py | grep -o 'B1[a-z_]* =' | awk '{ print length($1) }'
