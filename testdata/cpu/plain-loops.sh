# Loops without blocks, shared loops and updates in place get the schedule for their kind. Only
# --fast-math lets their float sums be regrouped.
for options in '' --fast-math; do
    tirsched plain-loops.py --rules default -t 'llvm -mcpu=haswell' $options --verify --werror \
        --trace "$SCRATCH/trace.py" -o "$SCRATCH/ruled.py"
    grep -Eo 'work_on.*|make_stages|add_blocks|allow_regrouping|rfactor' "$SCRATCH/trace.py" | uniq | paste -sd' '
    tirsched plain-loops.py -r "$SCRATCH/trace.py" --werror | tirsched fmt - | diff -B - <(grep -v T.func_attr "$SCRATCH/ruled.py")
done
tirsched plain-loops.py --rules default -t 'llvm -mcpu=haswell' | grep -E '^ *(def|for) ' | sed 's/(.*: T\.Buffer.*//'

# What a recipe has moved stays where it is.
tirsched plain-loops.py -f activation_in_place -e 'sch.split(sch.get_loops("C")[2], [5, 4])' \
    --rules default -t llvm --trace - -o "$SCRATCH/out.py" | grep -c make_stages || true
