# A remainder takes the sign of its divisor, a zero too.
. ./run.bash
run 'divmod' <<'PY'
assert repr([divmod(-2.5, -2.5), divmod(-5.0, 2.5), divmod(7, -2), divmod(True, True)]) == (
    "[(1.0, -0.0), (-2.0, 0.0), (-4, -1), (1, 0)]"
)
sch = Schedule(Matmul)
sch.split(sch.get_loops("C")[0], [None, divmod(9, 2)[0]])
PY
