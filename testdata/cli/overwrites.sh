# No output lands on an input or on another output, under any spelling.
. ./try.bash
cp input.py original.py
mkdir folder
ln -s input.py soft.py
ln input.py hard.py
ln -s new.py dangling.py
for trace in ./input.py folder/../input.py soft.py hard.py; do
    try tirsched input.py -r split.yaml -i --trace $trace
done
try tirsched input.py -r split.yaml -o split.yaml
try tirsched input.py -r split.yaml -o new.py --trace dangling.py
try tirsched input.py -r split.yaml -o new.py --depfile ./new.py
cmp input.py original.py && [ ! -e new.py ] && echo 'nothing was written'
tirsched input.py -r split.yaml -o ./input.py
grep -c vectorized input.py

echo '== the dumps of an earlier run go, and other files stay'
tirsched original.py -r split.yaml --dump-steps steps >/dev/null
touch steps/notes.py steps/001.mine.py
tirsched original.py -f total -e 'sch.unroll("S.k")' --dump-steps steps >/dev/null
ls steps
try tirsched steps/*unroll.py -e 'sch.get_sblock("S")' --dump-steps steps
