# judge FUNCTION STEPS [OPTION]...: how the steps end, and what the interpreter makes of the result.
judge() {
    local status=0
    tirsched kernels.py -f "$1" -e "sch.work_on('$1'); $2" -o "$SCRATCH/out.py" "${@:3}" 2>"$SCRATCH/messages" || status=$?
    echo "$1: exit $status"
    sed -nE 's/^[^ ]+ (error|warning): /  \1: /p' "$SCRATCH/messages"
    [ $status != 0 ] || tirsched verify kernels.py "$SCRATCH/out.py" -f "$1" --budget 3000000 2>/dev/null | cut -d: -f2 || true
}
