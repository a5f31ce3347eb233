# nvcc takes every construct without a warning, and makes of it the instructions that were meant.
. gpu.bash
need nvcc
tirsched products.py --rules default -t nvidia/nvidia-a100 -o "$SCRATCH/products.py"
cat threads.py calls.py "$SCRATCH/products.py" >"$SCRATCH/all.py"
cd "$SCRATCH"
tirsched emit all.py --lang cuda -o all.cu --header all.h
nvcc -arch=sm_80 -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -include all.h -keep -c all.cu
for instruction in ld.global.nc.v4 shfl.sync.bfly dp4a.s32 dp4a.u32 wmma.mma atom.global.cas; do
    grep -q "$instruction" all.ptx && echo "$instruction"
done
