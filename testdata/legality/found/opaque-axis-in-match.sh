# An opaque axis that only a match uses is no pin of store_at, so it is not blamed as one.
tirsched opaque-axis-in-match.py -e 'sch.bind(sch.add_unit_loop("A"), "threadIdx.x")' 2>&1 | grep error
