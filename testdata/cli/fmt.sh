. ./try.bash
sed 's/range(16)/T.serial(0, 16)/' input.py >loose.py
try tirsched fmt --check input.py
try tirsched fmt --check input.py loose.py
try tirsched fmt --diff loose.py -f total
echo 'def broken(:' | cat loose.py - | sed 's/T.reads(A/T.reads(Z/' >broken.py
cp loose.py before.py
try tirsched fmt -i loose.py broken.py | tail -n 1
cmp loose.py before.py && echo 'one bad file leaves all as they were'
chmod 640 loose.py
tirsched fmt -i loose.py
cmp loose.py input.py && stat -c %a loose.py
