# A row that takes its cells from several by turns is written a step of each at a time, and emitted
# C shuffles the vectors of those phases before it stores them.
cd "$SCRATCH" || exit
kernel() { # name, dtype, phases, length of the output, a further term
    cat <<END
@T.prim_func(s_tir=True)
def $1(X: T.Buffer((3, $3, $(($4 / $3 + 2))), "$2"), Y: T.Buffer((3, $4), "$2")):
    for y, x in T.grid(3, $4):
        with T.sblock("Y"):
            vy, vx = T.axis.remap("SS", [y, x])
            Y[vy, vx] = X[vy, vx % $3, vx // $3] ${5-}
END
}
{
    for phases in 2 3 4 5 6 7 8 9; do
        kernel by_$phases float32 $phases $((phases * 43))
    done
    kernel bytes uint8 3 300
    kernel doubles float64 4 100
    kernel halves float16 2 100
    kernel short float32 2 14
    kernel ragged int32 4 171
    kernel overlapping float32 2 100 '+ T.if_then_else(3 <= vx, X[vy, vx % 2, (vx - 3) // 2], 0.0)'
} >in.py
for cpu in x86-64 znver5 haswell; do
    tirsched in.py --rules default -t "llvm -mcpu=$cpu" --werror --verify --verify-native -o out.py
done
count() { awk -v pattern="$1" '/def / { sub(/\(.*/, ""); names[++n] = name = $2 } $0 ~ pattern { found[name] = 1 }
                              END { for (i = 1; i <= n; i++) if (found[names[i]]) print names[i] }' | xargs; }
echo "written out: $(count T.unroll <out.py)"
echo "shuffled: $(tirsched emit out.py --lang tir -t 'llvm -mcpu=haswell' | count 'phase.*T.Shuffle')"
echo '== not where a phase reads what another stores'
sed 's/Y\[vy, vx\] = X\[vy, vx % 2, vx \/\/ 2\]/& + Y[vy, 0]/' in.py |
    tirsched emit - -f by_2 -e 'sch.unroll(sch.split(sch.get_loops("Y")[1], [None, 2])[1])' --lang tir -t 'llvm -mcpu=haswell' |
    grep -c phase || true
