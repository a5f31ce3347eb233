for name in $(sed -n 's/^def \([a-z_]*\).*/\1/p' refused.py); do
    tirsched refused.py -f "$name" -e 'sch.make_stages()' 2>&1 | sed -n "s/.*error: /$name: /p"
done
