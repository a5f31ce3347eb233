. ./try.bash
# A function that no step needs is neither read nor reprinted.
sed 's/S\[()\] + B\[vk\]/[x for x in B]/' input.py >unreadable.py
tirsched unreadable.py -r split.yaml --diff
try tirsched fmt unreadable.py | tail -n 1
tirsched input.py -r split.yaml --only-changed --dialect classic
tirsched input.py -r split.yaml --stat
tirsched input.py | cmp - input.py
tirsched input.py --only-changed | tail -n 2
tirsched input.py -r split.yaml -o result.py
tirsched input.py -r split.yaml --diff | patch --fuzz=0 && cmp input.py result.py
