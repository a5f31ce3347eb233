# A run that is ended at any moment loses the trial in hand, and the next measures only the rest.
. setup.bash
export TILE_2=20 TILE_5=10
space=(scale.py -r space.yaml -D 'tiles=[2, 3, 4, 5]' -D 'probs=[1, 1, 1, 1]')
for signal in TERM KILL; do
    echo "== $signal"
    TILE_4=$signal tirsched tune "${space[@]}" -t llvm --threads 1 --database $signal
    echo "exit $?"
    while [ $signal = KILL ] && [ -n "$(ls tmp)" ]; do sleep 0.01; done
    ls tmp
    [ $signal = KILL ] && printf '{"version":1,"kernel":"01' >>KILL/tirsched.jsonl
    tune "${space[@]}" --database $signal | sed -E 's/jsonl:[0-9]+/jsonl:N/' | grep -v '^function\|^scale'
    records $signal | sort
done 2>/dev/null
