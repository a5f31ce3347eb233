# A GPU's space is tuned through the same steps, here on whatever device OpenCL has.
. ../gpu/gpu.bash
need opencl
tirsched tune scale.py -t opencl --database "$SCRATCH/db" --trials 3 --format csv | cut -d, -f1-4
tirsched scale.py -t opencl --database "$SCRATCH/db" --verify | grep -o 'thread="[a-zA-Z.]*"'
echo '== the language implies the target'
tirsched tune scale.py --lang opencl --database "$SCRATCH/implied" --trials 1 >/dev/null
tirsched emit scale.py --lang opencl --database "$SCRATCH/implied" --werror | grep -om1 'get_group_id(0)'
