# A loop that is left at once compiles without a warning.
tirsched emit jumps.py -o "$SCRATCH/jumps.c"
${CC:-cc} -O2 -Wall -Wextra -Werror -c "$SCRATCH/jumps.c" -o "$SCRATCH/jumps.o"
sed -n '/^int tir_/,$p' "$SCRATCH/jumps.c"
