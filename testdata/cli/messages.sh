. ./try.bash
sed 's/= A\[vi\] \*/= größe[vi] * Å[vi] */' input.py >wrong.py
try tirsched fmt --stdin-name 'my "kernel".py' <wrong.py
try tirsched fmt --stdin-name $'my "kernel"\n\xff.py' --diagnostics json <wrong.py | tail -n 2
sed "s/= A\[vi\] \*/= $(printf 'A[vi] + %.0s' {1..500})missing $(printf '* A[vi] %.0s' {1..500})*/" input.py >long.py
try tirsched fmt long.py
try tirsched input.py --bad --diagnostics json
try tirsched input.py -f total -e 'sch.parallel(sch.get_loops("S")[0])' --diagnostics=json | tail -n 2 | cut -c 1-40
