# Every small stride, window, padding and length, against the sum that multiplies the zeros.
kernel() { # stride, taps, zeros before and after (a crop if negative), pixels
    local last=$(($3 + ($5 - 1) * $1)) outputs=$((($5 - 1) * $1 + 2 + $3 + $4 - $2))
    [ "$outputs" -gt 0 ] && [ "$last" -ge "$1" ] && [ $(($3 + $1)) -le $((outputs + $2 - 2)) ] || return 0
    count=$((count + 1))
    cat <<END
@T.prim_func(s_tir=True)
def k$count(X: T.Buffer((2, $5), "float64"), W: T.Buffer((2, $2), "float64"), Y: T.Buffer(($outputs,), "float64")):
    for x, c, r in T.grid($outputs, 2, $2):
        with T.sblock("Y"):
            vx, vc, vr = T.axis.remap("SRR", [x, c, r])
            with T.init():
                Y[vx] = T.float64(1)
            Y[vx] = Y[vx] + T.if_then_else(vx + vr >= $3 and vx + vr <= $last and (vx + vr - $3) % $1 == 0, X[vc, (vx + vr - $3) // $1], T.float64(0)) * W[vc, vr]
END
}
count=0
for stride in 2 3 4; do
    for taps in 1 2 3 5 8; do
        for zeros in '0 0' '1 3' '4 1' '7 7' '-1 2' '2 -1'; do
            kernel $stride $taps $zeros 2
            kernel $stride $taps $zeros 5
        done
    done
done >"$SCRATCH/all.py"
tirsched "$SCRATCH/all.py" -f '*' -e 'sch.skip_zeros("Y")' --verify --werror -o "$SCRATCH/out.py"
tirsched check "$SCRATCH/out.py" --werror
echo "$count kernels, $(grep -c 'Y_product = ' "$SCRATCH/out.py") with products"
