# What the tests of this folder share.
set +e
export REAL_CC=${CC:-cc} CC=$PWD/scripted-cc TMPDIR=$SCRATCH/tmp
mkdir "$TMPDIR"
cp ./*.py space.yaml "$SCRATCH"
cd "$SCRATCH" || exit
tune() { tirsched tune -t llvm --threads 1 "$@" 2>&1 | grep -v '^ *[0-9]* |' || true; }
# The tile, the least time or the error, and whether it took the lead, for each line.
records() {
    sed -E 's/.*"seconds":\[([0-9.]*)[^]]*\](,"error":"([a-z-]*)[^"]*")?(,"(beats)")?.*"choices":\[([0-9]*).*/\6 \1\3 \5/
            s/^ /untuned /; s/ $//' "$1/tirsched.jsonl"
}
tile_applied() { tirsched "$@" -t llvm | grep -o 'T.grid(.*)'; }
