# What `tirsched script` writes, and what a script may do with a Schedule.
. ./run.bash
run 'a second Schedule starts afresh' <<'PY'
sch = Schedule(Matmul)
sch.parallel(sch.get_loops("C")[0])
sch = Schedule(Matmul, debug_mask="all")
sch.unroll(sch.get_loops("C")[2])
PY
run 'one made from another keeps its steps' --trace trace.py <<'PY'
first = Schedule(Matmul)
first.parallel(first.get_loops("C")[0])
second = Schedule(first.mod)
print(second.split(second.get_loops("C")[1], [None, 8]))
first.unroll(first.get_loops("C")[2])
PY
cat trace.py
run 'a def that is never called' <<'PY'
def tile(sch):
    sch.split(sch.get_loops("C")[0], [4, 4])
sch = Schedule(Matmul)
PY
run 'no Schedule: the last kernel' <<<'make_scale(4); make_scale(6, "int8")'
run 'a factory' --value 'make_scale(128, "float16")' </dev/null
run 'a value that is no kernel' --value '[1]' </dev/null
run 'a refusal that is caught' <<'PY'
sch = Schedule(Matmul)
for loop in reversed(sch.get_loops("C")):
    try:
        sch.vectorize(loop)
        break
    except tvm.s_tir.ScheduleError as error:
        print(error)
PY
run 'and one that is not' <<<'sch = Schedule(Matmul); sch.parallel(sch.get_loops("C")[2])'
run 'looking at the IR' <<'PY'
sch = Schedule(Matmul)
block = sch.get_sblock("C")
kinds = [axis.iter_type for axis in sch.get(block).iter_vars]
for loop, kind in zip(sch.get_loops(block), kinds):
    extent = int(sch.get(loop).extent)
    if kind == 0 and extent > 16:
        sch.split(loop, [None, extent // 4])
PY
run 'classes, generators and closures' <<'PY'
import dataclasses, itertools, copy
@dataclasses.dataclass
class Config:
    tiles: list
    unroll: bool = False
def candidates():
    for i, j in itertools.product([2, 4], [4, 8]):
        yield Config([i, j])
best = copy.deepcopy(max(candidates(), key=lambda c: c.tiles[1] - c.tiles[0]))
sch = Schedule(Matmul)
*spatial, k = sch.get_loops("C")
outer, inner = zip(*(sch.split(l, [None, t]) for l, t in zip(spatial, best.tiles)))
sch.reorder(*outer, k, *inner)
PY
run 'a handle of another schedule' <<'PY'
a, b = Schedule(Matmul), Schedule(Matmul)
b.unroll(a.get_loops("C")[0])
PY
run 'an intrinsic of its own' <<'PY'
def pair(is_impl):
    @T.prim_func(s_tir=True)
    def f(a: T.handle, b: T.handle):
        A = T.match_buffer(a, (4,), offset_factor=1)
        B = T.match_buffer(b, (4,), offset_factor=1)
        with T.sblock("root"):
            T.reads(A[0:4])
            T.writes(B[0:4])
            if is_impl:
                T.evaluate(T.call_extern("int32", "twice", A.access_ptr("r"), B.access_ptr("w")))
            else:
                for i in range(4):
                    with T.sblock("B"):
                        vi = T.axis.spatial(4, i)
                        B[vi] = A[vi] * 2
    return f
tvm.s_tir.TensorIntrin.register("twice", pair(False), pair(True))
sch = Schedule(make_scale(16))
sch.tensorize(sch.split(sch.get_loops("B")[0], [None, 4])[1], "twice")
PY
echo '== the files that were read'
tirsched script s.py -o out.py --depfile out.d && cat out.d
