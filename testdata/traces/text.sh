# Quotes, backslashes, line breaks and the like stay text in every form.
cd "$SCRATCH"
name='a\"b\\c\nd'"'"' $x #1.é: {0}\t\x7f\u2028\x85'
cat >in.py <<END
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,))):
    for i in range(4):
        with T.sblock("$name"):
            v = T.axis.spatial(4, i)
            A[v] = 0
END
cat >t.py <<END
b = sch.get_sblock("$name")
sch.annotate(b, "$name", ["$name", "", "None", "v0", "\"", "T.int64(1)", {"$name": "$name", "<<": 1}])
END
tirsched in.py -r t.py -o want.py --trace ran.py
tirsched in.py -r t.py -o want.py --trace ran.json
tirsched fmt --check want.py
tirsched convert t.py -o t.yaml
for form in ran.py ran.json t.yaml; do
    cat $form
    tirsched in.py -r $form | cmp - want.py
    tirsched convert $form --to py | cmp - ran.py
done
grep 'sblock' want.py
