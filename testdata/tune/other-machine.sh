# Times taken here would be recorded for the other architecture, unless a runner leads there.
tune() { tirsched tune scale.py -t 'llvm -mtriple=riscv64-linux-gnu' --trials 1 --database "$SCRATCH/db" "$@" >/dev/null; }
tune --werror || echo "exit $?" >&2
tune --werror --runner env
