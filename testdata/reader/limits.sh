# Large inputs below the limits are ordinary; past one, the message says which.
repeat() {
    awk -v text="$1" -v count="$2" 'BEGIN { while (count--) printf "%s", text }'
}
try() {
    {
        echo '@T.prim_func(s_tir=True)'
        echo 'def f(A: T.Buffer((8,), "float32")):'
        cat
    } > "$SCRATCH/in.py"
    if tirsched fmt "$SCRATCH/in.py" > "$SCRATCH/out.py" 2> "$SCRATCH/errors"; then
        tirsched diff "$SCRATCH/in.py" "$SCRATCH/out.py" && echo "$1: read"
    else
        echo "$1: exit $?: $(sed -n '1s/.*error: //p' "$SCRATCH/errors")"
    fi
}
nested_ifs() {
    awk -v count="$1" 'BEGIN {
        for (pad = " "; count--; pad = pad " ") print pad "if A[0] > 0:"
        print pad "A[0] = 0"
    }'
}

echo "    A[0] = A[1]$(repeat ' + A[2]' 10000)" | try '10,000 terms'
echo "    A[0] = A[1]$(repeat ' + A[2]' 50000)" | try '50,000 terms'
echo "    A[0] = $(repeat 'T.exp(' 900)A[1]$(repeat ')' 900)" | try '900 brackets'
echo "    A[0] = $(repeat '(' 1001)A[1]$(repeat ')' 1001)" | try '1,001 brackets'
echo "    A[0] = $(repeat '-' 60000)A[1]" | try '60,000 signs'
nested_ifs 400 | try '400 blocks'
nested_ifs 501 | try '501 blocks'
printf '    for i in T.grid(%s):\n        A[0] = 0\n' "$(repeat '1, ' 2001)" | try '2,001 loops'
printf '    x = T.meta_var(A[0])\n%b    A[0] = x\n' "$(repeat '    x = T.meta_var(x + x)\\n' 40)" |
    try 'a sum that doubles 40 times'
printf '    @T.inline\n    def again():\n        again()\n    again()\n' | try 'a macro that calls itself'
