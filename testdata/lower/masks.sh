# An index is compared in lanes as narrow as one register needs. Column by column, no vector is made.
cd "$SCRATCH"
masked() { # dtype, condition, the order of the loops
    cat <<END
n = TypeVar("n")
@T.prim_func(s_tir=True)
def masked(X: T.Buffer((n, 96), "$1"), Y: T.Buffer((n, 96), "$1")):
    for $3:
        Y[i, j] = T.Select($2, X[i, j], T.$1(7))
END
}
for kernel in 'int8: j <= i' 'int8: j == 2 * i - 60' 'int8: 5 * j > i' 'int16: i - j >= 5' \
    'uint8: 2000 * j < i * i' 'float32: j <= i'; do
    masked "${kernel%:*}" "${kernel#*:}" 'i, j in T.grid(n, T.int64(96))' >rows.py
    masked "${kernel%:*}" "${kernel#*:}" 'j, i in T.grid(T.int64(96), n)' >columns.py
    echo "$kernel:" "$(tirsched emit rows.py -t 'llvm -mcpu=haswell' | grep -o 'ramp_[a-z0-9]*' | sort -u)"
    tirsched verify --native columns.py rows.py | cut -d: -f2
done
