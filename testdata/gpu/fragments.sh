# gpu.Matmul's tensor-core schedules give the unscheduled result in the emulator.
. gpu.bash
need emulator
NVCC=$emulator NVCCFLAGS=-O0 SANITIZE=-fsanitize=alignment \
    tirsched products.py --rules default -t nvidia/nvidia-a100 --verify-native --bind m=150 -o "$SCRATCH/scheduled.py"
tirsched emit "$SCRATCH/scheduled.py" --lang cuda | grep -o 'wmma::fragment<.*>'
