plain_arch=$(uname -m | sed 's/x86_64/x86-64/; s/aarch64\|arm64/armv8-a/')

# build PROGRAM SOURCE...: with no warning, and so that a wrong access ends the program.
build() {
    ${CC:-cc} -O2 -march=native -Wall -Wextra -Werror -Wno-psabi -I"$SCRATCH" -o "$SCRATCH/$1" "${@:2}" -lm
}
