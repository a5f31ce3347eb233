# Wherever a file is cut, it is read, or refused with a place.
cut_at_intervals() {
    local file=$1 cut=$SCRATCH/cut.${1##*.} size status
    shift
    size=$(wc -c <"$file")
    for ((offset = 1; offset < size; offset += size / 40)); do
        head -c $offset "$file" >"$cut"
        status=0
        tirsched "$@" "$cut" >/dev/null 2>"$SCRATCH/errors" || status=$?
        [[ $status == 0 || ($status == [23] && $(<"$SCRATCH/errors") =~ ^"$cut":[0-9]+:[0-9]+:\ error) ]] ||
            echo "cut at $offset: exit $status"
    done
    echo "$file: done"
}
cut_at_intervals ../examples/model.py fmt
cut_at_intervals ../recipes/whole.yaml ../recipes/input.py -r
cut_at_intervals ../traces/tuned.trace.py ../recipes/input.py -r
