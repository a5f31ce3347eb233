tirsched forms.py -f '*' -e 'sch.skip_zeros("Y")' --verify --werror -o "$SCRATCH/out.py"
tirsched check "$SCRATCH/out.py" --werror
grep -oE 'def \w+|Y_product = .*|\] \+ T.if_then_else' "$SCRATCH/out.py"
