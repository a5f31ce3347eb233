# A trace gives the same result however it was saved.
cp tuned.trace.py "$SCRATCH/clean.py"
. ../recipes/steps.bash
tirsched input.py -r clean.py -o want.py --trace clean.json
same() {
    cat >"$1"
    tirsched input.py -r "$1" | cmp - want.py && echo "same: $1"
}
for form in py json; do
    sed 's/$/\r/' clean.$form | same crlf.$form
    { printf '\xef\xbb\xbf' && cat clean.$form; } | same bom.$form
    printf %s "$(cat clean.$form)" | same no-final-newline.$form
    sed 's/^  /\t/' clean.$form | same tabs.$form
    sed G clean.$form | same blank-lines.$form
    same "UPPER.${form^^}" <clean.$form
    same "$form-without-extension" <clean.$form
done
tail -n +3 clean.py | same without-def.py
sed 's/\bb0\b/größe/g; s/$/  # 注/' clean.py | same non-ascii.py
sed 's/\[/[\n/g' clean.json | same spread-out.json
tr -d '\n' <clean.json | same one-line.json
