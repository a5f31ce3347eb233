# A symbolic number of rows gets tiles for many, unless set_estimate, on any stage, says otherwise.
steps() {
    echo "== ${1:-no estimate}"
    tirsched matmul-symbolic.py ${1:+-e "$1"} --rules default -t 'llvm -mcpu=haswell' --verify \
        --trace - -o "$SCRATCH/out.py" | grep -oE 'sch\.(pad_einsum|rfactor).*'
}
steps ''
steps 'sch.set_estimate("D", 0, 0, 5)'
steps 'sch.set_estimate("C", 0, 0, 1)'
