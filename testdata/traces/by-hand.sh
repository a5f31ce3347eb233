. ../recipes/steps.bash
script=t.py
steps 'positional arguments, names for handles, nested calls, stars and negative indices' <<'PY'
i, j, k = sch.get_loops("C")
outer, inner = sch.split(j, [None, 5])
sch.reorder(outer, k, inner)
loops = sch.get_loops(sch.get_sblock("D"))
sch.vectorize(sch.split(sch.fuse(*loops), [None, 4])[-1])
PY
steps 'the wrapping of a script' <<'PY'
"""Tiles the product."""
import tvm
from tvm import s_tir

TILE = 2


def schedule(s: s_tir.Schedule) -> s_tir.Schedule:
    *_, k = s.get_loops(s.get_block("C"))  # the classic name
    s.split(k, factors=[None, TILE + 1])
    print(s.mod.script())
    s.mod.show()
    return s
PY
steps 'loops, conditions, comprehensions and strings' <<'PY'
for n, (name, width) in enumerate(zip(["C", "D"], [2, 5])):
    wide = [l for l in sch.get_loops(name) if sch.get(l).extent % width == 0]
    assert len(wide) > 0
    if name in ["D"] and wide[0] is not None:
        sch.unroll(wide[0])
    sch.annotate(name, f"stage_{n}", [x * y for x in range(1, 3) for y in (1, width)])
PY
steps 'lambdas, by name and with an inverse' <<'PY'
swap = lambda i, j: (j, i)
sch.transform_layout("C", ("write", 0), swap)
sch.transform_block_layout("D", IndexMap.from_func(lambda *v: (v[1], v[0]), index_dtype="int32"))
PY
steps 'selectors' <<'PY'
sch.parallel("C.i")
PY
steps 'a decision is drawn from the seed' --seed 3 <<'PY'
sch.split("C.i", sch.sample_perfect_tile("C.i", 2))
PY
echo '== lines of -e share their names, and run in order with -r'
echo 'sch.unroll("C.k")' >t.py
tirsched input.py -e 'i, j = sch.get_loops("D")' -r t.py -e 'sch.reorder(j, i); sch.parallel(j)' -o out.py --trace -

ir=module.py
steps 'work_on, and func_name' <<'PY'
width = 4
sch.work_on("row_sum")
i, k = sch.get_loops("out")
other = sch.get_sblock("out", func_name="row_scale")
sch.split(sch.get_loops(other)[0], [None, width])
sch.split(k, [None, width])
PY
steps 'main is each function that -f chooses' -f 'row_*' <<'PY'
sch.parallel(sch.get_loops(sch.get_sblock("out", "main"))[0])
PY
steps 'a size of the function is a name' -f row_scale <<'PY'
sch.split("out.i", [(n + 3) // 4, 4])
PY
mistake 'a module without main' <<<'sch.get_loops("out")'
mistake 'an unknown function' <<<'sch.work_on("row_sun")'
mistake 'handles of two functions' <<'PY'
a = sch.get_loops(sch.get_sblock("out", "dense"))
b = sch.get_loops(sch.get_sblock("out", "row_sum"))
sch.fuse(a[0], b[1])
PY
