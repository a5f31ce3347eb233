# A recipe gives the same result however it was saved.
. ./steps.bash
printf 'steps:\n  - split: {loop: D.j, factors: [null, 5], as: [äußere, 内]}  # größer\n  - unroll: 内\n' >clean.yaml
tirsched input.py -r clean.yaml -o want.py
same() {
    cat >"$1"
    tirsched input.py -r "$1" | cmp - want.py && echo "same: $1"
}
sed 's/$/\r/' clean.yaml | same crlf.yaml
{ printf '\xef\xbb\xbf' && cat clean.yaml; } | same bom.yaml
printf %s "$(cat clean.yaml)" | same no-final-newline.yaml
{ echo '---' && cat clean.yaml && echo '...'; } | same markers.yaml
{ echo '---' && cat clean.yaml && echo '---'; } | same stray-marker.yaml
sed 's/, /,\t/g; s/$/\t/' clean.yaml | same tabs-between-words.yaml
sed 's/^/    /' clean.yaml | same indented.yaml
same UPPER.YML <clean.yaml
same no-extension <clean.yaml
tirsched input.py -r - <clean.yaml | cmp - want.py && echo 'same: standard input'
same as-json.yaml <<<'{"steps": [{"split": {"loop": "D.j", "factors": [null, 5]}}, {"unroll": "D.j_1"}]}'
same as-json.json <as-json.yaml
mistake 'columns count characters' <<<'- {unroll: D.j, optional: größer}'
mistake 'Latin-1' <<<$'- unroll: D.j  # gr\xf6\xdfer'
mistake 'a no-break space' <<<$'- unroll:\xc2\xa0D.j'
mistake 'and one that spoils the next line' <<<$'target:\xc2\xa0llvm\nsteps: []'
mistake 'pasted from Markdown' <<<$'```yaml\n- unroll: D.j\n```'
