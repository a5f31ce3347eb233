# Right as TensorIR, and emit builds them; TVM fails on them. Those without a line it builds.
tirsched check unbuildable.py -t cuda 2>&1 | sed -n '/skipping/!s/.*warning: //p'
tirsched check unbuildable.py -t llvm -f skipping 2>&1 | sed -n 's/.*warning: //p'
for name in loaded_launch from_infinity term_first whole_row; do
    tirsched emit unbuildable.py -t cuda -f $name --werror -o /dev/null
done
