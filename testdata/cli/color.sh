. ./try.bash
plain() { sed 's/\x1b\[[0-9;]*m//g'; }
tirsched fmt input.py --color=always | sed -n '8p; 11,12p' | cat -v
tirsched fmt input.py --color | plain | cmp - input.py
tirsched input.py -r split.yaml --diff --color always | head -n 8 | cut -c 1-60 | cat -v
try tirsched missing.py --color=always | cat -v
tirsched fmt input.py --color=always -o file.py
cmp file.py input.py

on_terminal() { TERM=xterm script -qec "$*" /dev/null | grep -c $'\x1b' || true; }
[ "$(on_terminal tirsched fmt input.py)" -gt 0 ] && echo 'a terminal gets colours'
NO_COLOR=1 on_terminal tirsched fmt input.py
on_terminal tirsched fmt input.py --color=never
