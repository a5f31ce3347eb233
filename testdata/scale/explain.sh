# --explain prints only a part of a long function; its diffs must still lead from step to step.
generate=$PWD/../../tests/bench/generate
cd "$SCRATCH"
"$generate" products 70 >input.py
cat >steps.py <<'END'
first = sch.cache_read("B2", 0, "local")
sch.cache_read("B40", 0, "local")
sch.cache_read("B70", 1, "local", consumer_blocks=["B70"])
sch.set_scope("B30", 0, "shared")
sch.compute_inline(first)
sch.cache_write("B70", 0, "local")
sch.transform_layout("B2", ("write", 0), lambda i, j: (j, i))
sch.split(sch.get_loops("B55")[0], [None, 8])
END
tirsched input.py -r steps.py --explain --dump-steps steps -o output.py 2>explained
grep '^@@' explained

# The last step again, as patch sees it: a wrong line number would be reported as an offset.
grep -v '^# from\|^$' steps/007.*.py >patched.py
{
    printf -- '--- a\n+++ b\n'
    sed -n '/^step 8/,$p' explained | sed '1d; /^$/d'
} | patch --fuzz=0 patched.py
diff patched.py <(grep -v '^# from\|^$' output.py)
