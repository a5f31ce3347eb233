for name in planes padded grouped volume; do
    for tile in 2 3 4; do
        echo "$name, tile $tile:"
        tirsched forms.py -f $name -e "sch.winograd('Y', $tile)" --verify --werror -o "$SCRATCH/out.py"
        tirsched check "$SCRATCH/out.py" --werror
        grep -o 'Y_product = .*' "$SCRATCH/out.py"
    done
done
echo '== every window with every tile'
for taps in 2 3 4 5; do
    for tile in $(seq 2 $((7 - taps))); do
        sed "s/float32/float64/g; s/8, 3/8, $taps/; s/18/$((15 + taps))/" input.py |
            tirsched - -e "sch.winograd('Y', $tile)" --verify --werror | grep -o 'Y_product = .*'
    done
done
