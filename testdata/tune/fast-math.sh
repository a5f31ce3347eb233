# A record that the rules could only make with --fast-math is not applied without it.
cp ../primitives/make_stages/input.py "$SCRATCH/loops.py"
cp ../cpu/matmul.py "$SCRATCH/blocks.py"
. setup.bash
for input in loops.py blocks.py; do
    tune $input --fast-math --database tuned --trials 1 >/dev/null
    for flag in --fast-math --werror; do
        echo "== $input $flag"
        tirsched $input --rules default --database tuned $flag -t llvm --report -o /dev/null 2>&1 |
            grep -v '^ *[0-9]* |' | sed 's/:[0-9]* (.*//; s/ (.*//'
    done
done
