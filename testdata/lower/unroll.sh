# By a step and by the pragma. A tile that a loop keeps updating is held in variables.
. ./lower.bash
lower row_sums 'sch.annotate("B.i", "pragma_auto_unroll_max_step", 4)'
lower product 'sch.unroll("C.i"); sch.vectorize("C.j"); sch.decompose_reduction("C", "C.k")'
