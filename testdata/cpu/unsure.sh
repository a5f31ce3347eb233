# The rules take no step that rests on an assumption, and do not trust an axis that its loop does
# not span.
tirsched unsure.py --rules default -t llvm --require-scheduled --werror --trace - -o "$SCRATCH/out.py"
