# Of many accesses to a buffer only those that lie near each other are compared. One that overlaps
# must still be found, wherever it stands.
generate=$PWD/../../tests/bench/generate
cd "$SCRATCH"
"$generate" stores 100 >rows.py
sed -E 's/\(100, 64\)/(6400,)/g; s/\[([0-9]+), vj\]/[vj * 100 + \1]/g' rows.py >flat.py
for file in rows.py flat.py; do
    tirsched check $file
    sed 's/T.parallel/range/' $file | tirsched --werror --rules default -t cuda | grep -c thread_binding
done

errors() {
    tirsched "$@" 2>&1 | grep -o 'error: .*' || true
}
sed 's/X\[70, vj\]/Y[3, 63 - vj]/' rows.py | errors check -
sed 's/Y\[vj \* 100 + 99\]/Y[vj * 100 + 99 - vj % 2 * 150]/' flat.py | errors check -

# Each row has a proof of its own, which must fail for the one whose order matters.
"$generate" rows 100 |
    sed 's/Y\[70, vj\] = /T.reads(X[70, vj])\n            &Y[70, T.max(vj - 1, 0)] + /' >scan.py
for block in B69 B70; do
    echo "sch.reorder(*reversed(sch.split(sch.get_loops('$block')[0], [8, 8])))" >steps.py
    errors scan.py -r steps.py
done
