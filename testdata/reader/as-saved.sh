# However the file was saved, it reads as the clean one does.
tirsched fmt typed.py > "$SCRATCH/clean"
same() {
    tirsched fmt - | cmp - "$SCRATCH/clean" && echo "$1: same"
}
sed 's/$/\r/' typed.py | same CRLF
{ printf '\357\273\277' && cat typed.py; } | same BOM
sed 's/    /\t/g' typed.py | same tabs
sed 's/    /  /g' typed.py | same 'two spaces'
sed 's/$/  /; /^ *$/s/.*//; /^from\|^ROWS/s/ *$//' typed.py | same 'trailing blanks'
printf %s "$(cat typed.py)" | same 'no final line break'
sed '/^    /s/$/\n/' typed.py | same 'blank lines'
sed 's/ += / += \\\n/' typed.py | same 'a continued line'
