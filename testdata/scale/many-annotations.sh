# A long list of annotations grows in place and has an index, which must follow a removal.
../../tests/bench/generate chain 1 >"$SCRATCH/kernel.py"
cd "$SCRATCH"
annotate() { echo "- annotate: {block_or_loop: B1, ann_key: key$1, ann_val: $2}"; }
{
    for i in $(seq 100 299); do annotate "$i" "first$i"; done
    annotate 100 ignored
    annotate 299 ignored
    echo "- unannotate: {block_or_loop: B1, ann_key: key200}"
    annotate 200 again
    annotate 200 ignored
} >steps.yaml
tirsched kernel.py -r steps.yaml | grep -o '"key[0-9]*": "[^"]*"' >annotations
grep -c . annotations
grep -v '"key\([0-9]*\)": "first\1"' annotations
