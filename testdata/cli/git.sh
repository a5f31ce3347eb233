. ./try.bash
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
git init -q .

echo '== patch and git apply take the diff of a file however it was saved'
cp input.py clean.py
sed 's/$/\r/' input.py >crlf.py
{ printf '\357\273\277' && cat input.py; } >bom.py
printf %s "$(cat input.py)" >unended.py
for file in clean.py crlf.py bom.py unended.py; do
    tirsched $file -r split.yaml -e 'sch.unroll("B.i_0")' -f double -o want.py
    tirsched $file -r split.yaml -e 'sch.unroll("B.i_0")' -f double --diff >change.patch
    patch -s --binary -o patched.py $file change.patch
    git apply -p0 --whitespace=nowarn change.patch
    tirsched diff patched.py want.py && cmp patched.py $file && echo "$file: applied"
done

echo '== as a diff driver'
echo '*.py diff=tir' >.gitattributes
git config diff.tir.command 'tirsched diff --stat'
cp input.py renamed.py
cp input.py deleted.py
git add input.py renamed.py deleted.py
sed -i 's/vi/row/g' renamed.py
rm deleted.py
tirsched input.py -r split.yaml -i
try git --no-pager diff

echo '== check takes many files, and goes on after a fault'
sed 's/A\[row\]/A[row + 1]/' renamed.py >beyond.py
try tirsched check input.py beyond.py renamed.py beyond.py | grep -v '^ '
