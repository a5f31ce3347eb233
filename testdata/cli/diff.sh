. ./try.bash
sed 's/\bvi\b/row/g; s/\bA\b/In/g; s/dtype="float32"/dtype = '"'float32'/g" input.py >renamed.py
try tirsched diff input.py renamed.py
sed 's/T.float32(2.0)/T.float32(3.0)/; s/def total(B: T.Buffer((16/def total(B: T.Buffer((32/' renamed.py >changed.py
try tirsched diff input.py changed.py | grep -v 'R\.'
try tirsched diff input.py changed.py -f total --stat
sed 's/cls.total/cls.double/; s/def total/def sum/' input.py >other.py
try tirsched diff input.py other.py --stat
try tirsched diff input.py other.py -f double
try tirsched diff input.py other.py -f nothing

cp input.py 'a b.py'
sed 's/2\.0/3.0/; s/private=True, //' input.py >edited.py
tirsched diff 'a b.py' edited.py >change.patch || true
patch --fuzz=0 'a b.py' change.patch && cmp 'a b.py' edited.py
