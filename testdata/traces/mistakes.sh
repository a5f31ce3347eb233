. ../recipes/steps.bash
echo '=== Python'
script=t.py
steps 'a misspelt step' <<<'sch.spilt("C.i", [None, 2])'
mistake 'a misspelt key' <<<'sch.split("C.i", factor=[None, 2])'
mistake 'a key given twice' <<<'sch.unroll("C.i", loop="C.j")'
mistake 'too few arguments' <<<'sch.split("C.i")'
mistake 'too many' <<<'sch.unroll("C.i", 4)'
mistake 'a wrong type' <<<'sch.split("C.i", 2)'
mistake 'a block for a loop' <<<'sch.unroll(sch.get_sblock("C"))'
mistake 'an open bracket' <<<$'i, j = sch.get_loops("D"\nsch.unroll(j)'
mistake 'stray indentation' <<<$'i, j = sch.get_loops("D")\n  sch.unroll(j)'
mistake 'Latin-1' <<<$'sch.get_sblock("gr\xf6\xdfe")'
mistake 'a while' <<<$'while True:\n    pass'
mistake 'a step of recipes' <<<'sch.rename("C.i", "row")'
mistake 'an unknown function' <<<'sch.split("C.i", shuffled([2, 4]))'
mistake 'TVMScript' <input.py
mistake 'an unbound name' <<<$'inner = "C.k"\nsch.unroll(iner)'
mistake 'too few names' <<<'i, j = sch.get_loops("C")'
mistake 'an index out of range' <<<'sch.unroll(sch.get_loops("D")[2])'
mistake 'a false assertion' <<<'assert len(sch.get_loops("D")) == 3'
steps 'a dead handle' <<'PY'
i, j = sch.get_loops("D")
sch.split(i, [None, 2])
sch.unroll(i)
PY
echo '== in -e'
tirsched input.py -e 'i, j = sch.get_loops("D")' -e 'sch.unroll(j,, )' 2>&1 || echo "[exit $?]"

echo '=== JSON'
script=t.json
block='["GetSBlock", [], ["C", "main"], ["b0"]]'
steps 'an unknown kind' <<'JSON'
[[["GetSBlock", [], ["C", "main"], ["b0"]],
  ["GetLoop", ["b0"], [], ["l1", "l2", "l3"]]], []]
JSON
mistake 'cut short' <<<"[[$block, [\"GetLo"
mistake 'no decisions' <<<"[[$block]]"
mistake 'empty' </dev/null
mistake 'a short instruction' <<<'[[["GetSBlock", ["C"]]], []]'
mistake 'a missing input' <<<"[[$block, [\"GetLoops\", [], [], []]], []]"
mistake 'an input too many' <<<"[[$block, [\"GetLoops\", [\"b0\", \"b0\"], [], []]], []]"
mistake 'a bare word' <<<'[[["GetSBlock", [], [C, "main"], ["b0"]]], []]'
mistake 'a decision out of range' <<<"[[$block], [[1, 0]]]"
mistake 'a decision for a query' <<<"[[$block], [[0, 0]]]"
mistake 'an unbound input' <<<'[[["Unroll", ["l7"], [], []]], []]'
mistake 'too few outputs' <<<"[[$block, [\"GetLoops\", [\"b0\"], [], [\"l1\"]]], []]"
mistake 'a broken index map' <<<"[[$block, [\"TransformBlockLayout\", [\"b0\"], [\"{}\"], []]], []]"
