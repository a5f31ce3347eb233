# The rules take no step that rests on an assumption, do not trust an axis that its loop does not
# span, and do not copy a T.Let.
tirsched unsure.py --rules default -t llvm --require-scheduled --werror --trace - -o "$SCRATCH/out.py"
