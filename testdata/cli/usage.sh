. ./try.bash
try tirsched --version | sed 's/[0-9][0-9.]*/N/'
try tirsched input.py --rulez default
try tirsched input.py -z
try tirsched input.py -o
try tirsched input.py --diff=yes
try tirsched input.py --dialect 0.25
try tirsched input.py -j 0
try tirsched input.py --seed 99999999999999999999
try tirsched shwo input.py
try tirsched diff input.py
try tirsched show input.py --trace t.py
try tirsched input.py -i -o out.py
try tirsched -i
try tirsched - -r - <input.py
try tirsched input.py -f doubel
try tirsched split.yaml
try tirsched missing.py
try tirsched .
try tirsched convert split.yaml
try tirsched space input.py
try tirsched list rule
try tirsched help splt
try tirsched help diff
