export POCL_CACHE_DIR=$SCRATCH/pocl ASAN_OPTIONS=detect_leaks=0
emulator=$PWD/../../tests/cuda/nvcc

# need opencl|emulator|nvcc|oclgrind: skips the test if that is absent.
need() {
    case $1 in
    opencl)
        echo '#include <CL/cl.h>
        int main(void) { cl_uint n = 0; clGetPlatformIDs(0, 0, &n); return !n; }' |
            ${CC:-cc} -x c - -o "$SCRATCH/probe" -lOpenCL && "$SCRATCH/probe" ;;
    emulator) echo '_Float16 x; int main() {}' | "$emulator" -x c++ - -o "$SCRATCH/probe" && "$SCRATCH/probe" ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1 || { echo "there is no $1" && exit 77; }
}

# build_judge LANG COMPILER [FLAG...]: builds judge.c as $SCRATCH/judge, with no warning.
build_judge() {
    tirsched emit serial.py --prefix serial_ -o "$SCRATCH/serial.c" --header "$SCRATCH/serial.h"
    tirsched emit threads.py --lang "$1" -o "$SCRATCH/threads.inl"
    ${CC:-cc} -Wno-psabi -c "$SCRATCH/serial.c" -o "$SCRATCH/serial.o"
    $2 -Wall -Wextra -Werror -Wno-unused-function -I"$SCRATCH" '-DEMITTED="threads.inl"' "-DDEVICE=\"../../cli/native/driver/$1.inl\"" \
        "-DFUNCTIONS=$(sed -n 's/^def \([a-z_]*\).*/X(\1)/p' threads.py | tr '\n' ' ')" \
        "${@:3}" -x none "$SCRATCH/serial.o" -lm -o "$SCRATCH/judge"
}

build_opencl_judge() {
    build_judge opencl "${CC:-cc}" -DQUEUE=cl_command_queue -DINPUT=cl_mem -DOUTPUT=cl_mem judge.c -lOpenCL
}

# ASan remarks on the emulator's coroutines.
quietly() { "$@" 2>&1 | grep -v 'support makecontext'; }
