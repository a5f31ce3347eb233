# 10,000 tagged functions, each calling the next. The walk starts at the first and ends at the last.
awk 'BEGIN {
    print "@I.ir_module\nclass Module:"
    for (n = 0; n < 10000; n++) {
        printf "    @T.prim_func(s_tir=True)\n    def f%05d(A: T.Buffer((8,), \"float32\")):\n", n
        print "        T.func_attr({\"Compiler\": \"npu\"})\n        for i in range(8):"
        print "            with T.sblock(\"C\"):\n                vi = T.axis.spatial(8, i)"
        print "                A[vi] = 1.0"
        if (n < 9999)
            printf "        Module.f%05d(A.data)\n", n + 1
    }
}' >"$SCRATCH/chain.py"
cd "$SCRATCH"
echo 'hooks: {npu: {steps: [unroll: C.i]}}' >recipe.yaml
tirsched chain.py -r recipe.yaml --trace trace.py -o out.py
grep -c 'T.unroll' out.py
grep -c is_scheduled out.py
grep work_on trace.py | sort -rc
grep work_on trace.py | sed -n '1p;$p'
