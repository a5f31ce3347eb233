# The lanes of the vectors that each target gets.
while read -r options; do
    printf '%-52s' "llvm $options"
    tirsched matmul.py --rules default -t "llvm $options" --werror | grep -B1 _update | grep -o 'T.vectorized([0-9]*)'
done <<'END'

-mcpu=haswell
-mcpu=sapphirerapids
-mcpu=apple-m2
-mtriple=aarch64-linux-gnu -mattr=+neon
-mattr=+avx2
-mcpu=haswell -mattr=+avx512f
-mcpu=znver4 -mattr=-avx512f
END
