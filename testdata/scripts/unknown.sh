# Values from the outside world stop a script only where they decide a kernel or a step.
. ./run.bash
run 'building and timing are passed over' <<'PY'
import numpy as np, time
sch = Schedule(Matmul)
sch.parallel(sch.get_loops("C")[0])
lib = tvm.compile(sch.mod, target="llvm")
a = np.random.rand(16, 8)
if lib.time_evaluator("main", tvm.cpu())(a).mean < 1:
    print("fast at %f" % time.time())
with open("log.txt", "w") as log:
    log.write(sch.mod.script())
PY
ls
cat >steps <<'PY'
tile = int(os.environ["TILE"])
sch = Schedule(Matmul)
sch.split(sch.get_loops("C")[0], [None, tile])
PY
run 'a factor' <steps
run 'given with -D' -D tile=4 <steps
run 'a -D that nothing assigns' -D tile=4 -D tiles=2 <steps
run 'whether a step is taken' <<'PY'
sch = Schedule(Matmul)
if os.path.exists("fast"):
    sch.parallel(sch.get_loops("C")[0])
PY
run 'a size that a branch may change' <<'PY'
N = 1024
if os.getenv("SMALL"):
    N = 8
make_scale(N)
PY
run 'a list that unknown code has had' <<'PY'
import tuner
factors = [4, 4]
tuner.improve(factors)
sch = Schedule(Matmul)
sch.split(sch.get_loops("C")[0], factors)
PY
run 'a schedule of an unknown module' <<'PY'
sch = Schedule(tvm.te.create_prim_func([]))
sch.unroll(sch.get_loops(sch.get_sblock("C"))[0])
PY
run 'a long loop over unknown arrays' <<'PY'
import numpy as np
a = np.zeros((128, 128))
for i in range(128):
    for j in range(128):
        for k in range(128):
            a[i, j] += a[i, k]
Schedule(Matmul)
PY
run 'a recursion that an unknown ends' <<'PY'
def flatten(tree):
    return [leaf for part in tree for leaf in flatten(part)] if tree else []
flatten(os.listdir("."))
Schedule(Matmul)
PY
run 'an endless loop' <<<$'while True:\n    pass'
run 'an endless recursion' <<<$'def f():\n    return f()\nf()'
run 'an endless loop of mistakes' <<'PY'
while True:
    try:
        T.sblock_allocate_a_buffer((8, 8))
    except Exception:
        pass
PY
run 'a huge list' <<<'x = [0] * 10 ** 10'
run 'a generator that an unknown may be' <<'PY'
tile = 2
def widen():
    global tile
    tile = 4
    yield
steps = widen() if os.getenv("WIDE") else []
print([*steps])
sch = Schedule(Matmul)
sch.split(sch.get_loops("C")[0], [None, tile])
PY
for use in 'next(widen() if os.getenv("WIDE") else iter([1]))' 'sorted(os.listdir("."), key=bump if os.getenv("WIDE") else len)'; do
    run "$use" <<PY
tile = 2
def bump(name):
    global tile
    tile = 4
def widen():
    yield bump("")
$use
sch = Schedule(Matmul)
sch.split(sch.get_loops("C")[0], [None, tile])
PY
done
