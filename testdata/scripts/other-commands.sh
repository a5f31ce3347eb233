# The other commands see a file's kernels with the values that Python would give them.
set +e
cd "$SCRATCH" || exit
cat >k.py <<'PY'
from tvm.script import tirx as T

SMALL = True
N = 4096
if SMALL:
    N = 8


class First:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((N,), "int32")):
        for i in range(N):
            with T.sblock("A"):
                vi = T.axis.spatial(N, i)
                A[vi] = 1


def never_called(n):
    @T.prim_func(s_tir=True)
    def hidden(A: T.Buffer((n,), "int32")):
        A[0] = 0


@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,),   "int32")):
    A[0] = 2
PY
echo '== show'
tirsched show k.py 2>&1
tirsched show k.py -f 'main#1' -D SMALL=False 2>/dev/null
echo '== diff with itself'
tirsched diff k.py k.py 2>/dev/null && echo same
echo '== fmt leaves a kernel that names a constant'
tirsched fmt --diff k.py 2>&1 | grep -v '^ '
echo '== a kernel within other Python is scheduled where it stands'
tirsched k.py -f 'main#1' -e 'sch.parallel(sch.get_loops("A")[0])' --diff 2>/dev/null
echo '== a script as its own recipe'
cat >>k.py <<'PY'
import tvm
sch = tvm.s_tir.Schedule(First.main)
sch.unroll(*sch.get_loops("A"))
PY
tirsched k.py -r k.py --only-changed 2>/dev/null | grep -E 'def |for '
echo '== one text, several kernels'
cat >many.py <<'PY'
for n in (2, 4):
    @T.prim_func(s_tir=True)
    def fill(A: T.Buffer((n,), "int32")):
        for i in range(n):
            with T.sblock("A"):
                vi = T.axis.spatial(n, i)
                A[vi] = 1
PY
unroll='sch.unroll(*sch.get_loops("A"))'
tirsched many.py -f 'fill#2' -e "$unroll" 2>&1 | grep -v '^ '
tirsched many.py -f 'fill#2' -e "$unroll" --only-changed | grep -E 'def |for '
tirsched fmt many.py 2>&1 >out.py | grep -v '^ ' && cmp many.py out.py
echo '== texts that are not TVMScript'
printf '>>> @T.prim_func\n... def f():\n...     pass\n' | tirsched show 2>&1 | grep -v '^ '
printf '\033[32m@T\033[0m.prim_func\ndef f():\n    pass\n' | tirsched show 2>&1 | grep -v '^ '
printf 'import tilelang\n@T.prim_func\ndef f():\n    pass\n' | tirsched show 2>&1 | grep -v '^ '
