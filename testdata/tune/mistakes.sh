# Each mistake has its message, and leaves no file behind but the records that were measured.
. setup.bash
try() {
    tirsched tune -t llvm "$@" 2>&1 | grep -v '^ *[0-9]* |'
    echo "[exit ${PIPESTATUS[0]}]"
}
try scale.py
try scale.py --database db --shard 3/2
try scale.py --database db --shard 1
try scale.py --database db --seconds 0
try scale.py --database db --runner ' '
try scale.py --database db --bind m=3
try scale.py --database db -e 'sch.split("B.i", [None, 0])'
tirsched scale.py --rules default -t llvm -o done.py && try done.py --database db
echo '== none of those made the folder'
ls -d db 2>/dev/null
try scale.py --database scale.py
CC=no-such-compiler try scale.py --database db
TILE_2=crash try scale.py -r space.yaml --database db
try scale.py -r space.yaml --database db --trials 1 -o db/tirsched.jsonl
records db
ls tmp
