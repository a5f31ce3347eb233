# TVM reads no float64 literal beyond the range of float32, and no name that is not defined.
. ./judge.bash
judge wide_floor "sch.rfactor(sch.split('least.k', [None, 8])[1], 0)"
grep -o 'T.max_value("float64")\|T.FloatImm([^)]*)' "$SCRATCH/out.py" | sort -u
judge noted "sch.compute_inline('half')"
grep operands "$SCRATCH/out.py"
