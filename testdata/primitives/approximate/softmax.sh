stored() {
    sed "$1" softmax.py | tirsched - "${@:2}" --fast-math --verify | grep -o 'Y\[.*\] = .*'
}
stored ''
stored '' --rules default -t 'llvm -mcpu=haswell'
echo '== kept where the divisor changes with each element, or the dividend may be large'
stored '' -e 'sch.reorder("Y.j", "Y.i")'
stored 's/ - M\[vi\]//'
stored 's/= E\[vi, vj\] \//= X[vi, vj] \//'
echo '== a subnormal divisor'
sed 's/S\[vi\] + E\[vi, vj\]/T.float32(1e-42)/; s/M\[vi\], X\[vi, vj\]/T.max(M[vi], T.float32(95)), X[vi, vj]/' softmax.py >"$SCRATCH/tiny.py"
tirsched "$SCRATCH/tiny.py" --fast-math --verify-native | grep -c 16777216
echo '== the short rest of a row has vectors too'
tirsched softmax.py --rules default -t 'llvm -mcpu=haswell' | grep -B1 'T.sblock("E_[a-z0-9_]*[01]")' | grep -o 'T.vectorized.*'
echo '== emitted C needs no option for it'
tirsched emit softmax.py --lang tir | grep -o '[^ ]* / S' | uniq
