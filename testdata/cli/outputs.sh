. ./try.bash
echo old >kept.py
try tirsched input.py -r split.yaml -o kept.py --trace /dev/full
try tirsched input.py -r split.yaml -o kept.py --trace missing/trace.py
try tirsched input.py -r split.yaml -o kept.py --trace kept.py
try tirsched input.py -r split.yaml --trace .
try tirsched input.py -f total -e 'sch.parallel(sch.get_loops("S")[0])' -o kept.py --trace t.py | tail -n 1
(ulimit -f 1 && try tirsched input.py -r split.yaml -o kept.py) | cat
try bash -c 'tirsched fmt input.py >/dev/full'
cat kept.py
ls -A

mkdir folder
ln -s ../target.py folder/link.py
tirsched fmt input.py -o folder/link.py
[ -L folder/link.py ] && cmp target.py input.py && echo 'a link is followed'
echo first >log
tirsched fmt input.py -o /dev/stdout >>log
head -n 2 log
mkfifo pipe
cat pipe >piped.py &
tirsched fmt input.py -o pipe
wait
cmp piped.py input.py && echo 'a pipe is written to'
inputs=()
for _ in {1..200}; do inputs+=(input.py); done
tirsched fmt "${inputs[@]}" | head -n 1
echo "a closed pipe: exit ${PIPESTATUS[0]}"

touch -d @0 target.py
tirsched fmt input.py -o target.py --if-changed
stat -c %Y target.py
tirsched fmt input.py -o target.py
[ "$(stat -c %Y target.py)" -gt 0 ] # without the option, the same text still gets a new time
tirsched input.py -r split.yaml -o target.py --if-changed
grep -c vectorized target.py
