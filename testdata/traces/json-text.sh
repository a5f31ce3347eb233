# RFC 8259's escapes and white space, and strings in a dictionary as TVM writes them.
cd "$SCRATCH"
convert() { printf "$1" >t.json && tirsched convert t.json --to py 2>&1 | grep -v '^ \{3,\}\|^#\|^def' || true; }
convert '\t[\r\n[["GetSBlock"\n,[],\t["\\ud83d\\ude00 \\/","main"],["b0"]]]\n,[]]'
convert '[[["GetSBlock", [], ["\\ud83d", "main"], ["b0"]]], []]'
convert '[[["GetSBlock", [], ["C", "main"], ["b0"]], ["Annotate", ["b0", {"a": "b0"}], ["k"], []]], []]'
