# A run that waits to write into a pipe, with its other output half done, is ended.
cp input.py split.yaml "$SCRATCH"
cd "$SCRATCH"
mkfifo pipe
for signal in TERM HUP; do
    tirsched input.py -r split.yaml -o out.py --trace pipe &
    for _ in {1..500}; do [ "$(ls -A | wc -l)" = 3 ] || break; sleep 0.01; done
    echo "$(ls -A | wc -l) files"
    kill -$signal $!
    wait $! 2>/dev/null || echo "$signal: exit $?"
    ls -A | xargs
done 2>/dev/null
