# A comment stays while its statement does, and the function's own always do.
tirsched comments-applied.py -e 'sch.compute_inline("B"); sch.reverse_compute_at("D", "C.i")' \
    -e 'sch.decompose_reduction("C", sch.split("C.k", [None, 2])[0])' | grep -v 'T.reads\|T.writes\|T.axis'
