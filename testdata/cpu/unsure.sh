# The rules take no step that rests on an assumption, do not trust an axis that its loop does not
# span, do not copy a T.Let, and do not regroup an argmax whose ties go by the order.
tirsched unsure.py --rules default -t llvm --require-scheduled --werror --trace - -o "$SCRATCH/out.py"
