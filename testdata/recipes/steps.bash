# steps TITLE [OPTION...] applies the script on standard input to $ir, as the file $script, and
# prints the steps that ran, the messages and any exit code. It runs in a copy of the inputs.
steps() {
    local status=0
    echo "== $1"
    shift
    cat >"$script"
    tirsched "$ir" -r "$script" "$@" -o out.py --trace - >ran 2>messages || status=$?
    sed '/^# from/d; /^def /d' ran
    cat messages
    [ $status = 0 ] || echo "[exit $status]"
}
# The same for a mistake, without the quoted lines.
mistake() {
    steps "$@" | grep -v '^ '
}
marked() {
    echo "marked:$(awk '$1 == "def" { sub(/\(.*/, ""); name = $2 } /is_scheduled/ { printf " %s", name }' out.py)"
}
cp ../recipes/{input,module,names}.py "$SCRATCH"
cd "$SCRATCH"
ir=input.py script=r.yaml
