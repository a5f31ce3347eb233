# Runs a command, and shows it with all that it printed and its exit code.
try() {
    local status=0
    echo "\$ $*"
    "$@" 2>&1 || status=$?
    [ $status = 0 ] || echo "[exit $status]"
}
cp input.py split.yaml "$SCRATCH"
cd "$SCRATCH"
