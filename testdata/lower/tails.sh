# A guard leaves the tiles that it cannot cut.
. ./lower.bash
lower scale 'sch.vectorize(sch.split("B.i", [None, 4])[1])'
lower scale 'io, ii = sch.split("B.i", [None, 4]); sch.vectorize(ii); sch.parallel(io)'
lower padded 'sch.vectorize(sch.split("B.i", [None, 4])[1])'
