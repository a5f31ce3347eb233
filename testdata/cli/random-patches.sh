# For seeded random edits of a module, patch turns the first file into the second.
cd "$SCRATCH"
generate() {
    awk -v state="$1" -v edits="$2" '
        function draw(n) { state = state * 16807 % 2147483647; return state % n }
        function edit(n) { edits = edits * 16807 % 2147483647; return edits ? edits % n : 1 }
        BEGIN {
            print "@I.ir_module\nclass Module:"
            for (f = 0; f < 6; f++) {
                printf "    @T.prim_func\n    def f%d(A: T.Buffer((%d,), \"int32\")):\n", f, 9 + !edit(5)
                print "        A[0] = 0"
                for (lines = draw(12); lines > 0; lines--) {
                    value = draw(6)
                    if (edit(5)) printf "        A[1] = %d\n", value
                    if (!edit(6)) printf "        A[1] = %d\n", edit(6)
                }
            }
        }' | tirsched fmt
}
for seed in {1..25}; do
    generate "$seed" 0 >old.py
    generate "$seed" "$seed" >new.py
    tirsched diff old.py new.py >change.patch && echo "seed $seed: no difference"
    patch --fuzz=0 old.py change.patch
    cmp old.py new.py
done | uniq -c
