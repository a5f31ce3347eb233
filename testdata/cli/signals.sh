# A run that waits to write into a pipe, with its other output half done, is ended.
# TERM is the one signal that neither nohup nor a background job ignores.
cp input.py split.yaml "$SCRATCH"
cd "$SCRATCH"
mkfifo pipe
tirsched input.py -r split.yaml -o out.py --trace pipe &
for _ in {1..3000}; do
    [ "$(ls -A | wc -l)" = 3 ] || break
    sleep 0.01
done
echo "$(ls -A | wc -l) files"
kill -TERM $!
wait $! 2>/dev/null || echo "exit $?"
ls -A
