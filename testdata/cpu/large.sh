# The loops around the last update of each kernel: blocks of terms, bands, and threads for a total.
rules=(--rules default -t 'llvm -mcpu=haswell' --werror)
tirsched large.py "${rules[@]}" --verify-native --trace "$SCRATCH/trace.py" -o "$SCRATCH/out.py"
tirsched check --werror "$SCRATCH/out.py"
tirsched large.py -r "$SCRATCH/trace.py" --werror | grep -v T.func_attr | diff - <(grep -v T.func_attr "$SCRATCH/out.py")
awk '/^    def / { split($2, name, "("); print name[1] }
     /^        (    )?(    )?for / { sub(/^    /, ""); print }' "$SCRATCH/out.py"
