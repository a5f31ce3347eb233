for name in planes padded grouped volume; do
    for tile in 2 3 4; do
        echo "$name, tile $tile:"
        tirsched forms.py -f $name -e "sch.winograd('Y', $tile)" --verify --werror -o "$SCRATCH/out.py"
        tirsched check "$SCRATCH/out.py" --werror
        grep -o 'Y_product = .*' "$SCRATCH/out.py"
    done
done
