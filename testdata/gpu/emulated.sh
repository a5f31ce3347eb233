# Each kernel agrees with its serial form as CUDA, in the emulator.
. gpu.bash
need emulator
build_judge cuda "$emulator" -O0 -DQUEUE=cudaStream_t '-DINPUT=const float *' '-DOUTPUT=float *' -x c++ judge.c
quietly "$SCRATCH/judge"
