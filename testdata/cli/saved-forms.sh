. ./try.bash
# However a file was saved, the result is the same.
sed 's/$/\r/' input.py >crlf.py
tr '\n' '\r' <input.py >cr.py
{ printf '\357\273\277' && cat input.py; } >bom.py
sed 's/    /\t/g' input.py >tabs.py
printf %s "$(<input.py)" >unended.py
sed 's/^$/\n  \n/' input.py >blanks.py
for file in crlf cr bom tabs unended blanks; do
    tirsched fmt $file.py | cmp - input.py && echo "$file: the same"
done
iconv -t UTF-16 input.py >utf16.py
try tirsched fmt utf16.py | head -n 2
try tirsched fmt /dev/zero | head -n 2
truncate -s 257M huge.py
try tirsched fmt huge.py
