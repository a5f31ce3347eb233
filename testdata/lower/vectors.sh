# Strided, uneven and loaded indices, a choice on data, and a remainder. A plain map needs no step.
. ./lower.bash
lower lanes 'sch.vectorize("B.i")'
lower scale
# An int64 index that all lanes share does not narrow the vectors.
lower take
