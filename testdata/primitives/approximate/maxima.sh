# An exponent is clamped, and gets the shorter polynomial, only where it is proved to be at most 0.
clamped() {
    awk -F '[ (]+' '/def /{name = $3} /T\.(exp|Let)\(/ && !/piece/{print name, /T\.min\((T.Broadcast\()?T.float32\(-0\.0\)/ ? "clamped" : "plain"}' | uniq
}
tirsched maxima.py --fast-math --verify | clamped
echo 'scheduled, which sets the end of an odd row apart:'
tirsched maxima.py --rules default -t 'llvm -mcpu=znver3' -o "$SCRATCH/scheduled.py"
tirsched "$SCRATCH/scheduled.py" --fast-math --verify | clamped | tee "$SCRATCH/fast"
tirsched emit "$SCRATCH/scheduled.py" --lang tir | clamped | diff - "$SCRATCH/fast"
tirsched verify maxima.py "$SCRATCH/scheduled.py" --native >/dev/null
