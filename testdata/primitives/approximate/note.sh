sed 's/64/4096/g' input.py >"$SCRATCH/long.py"
cd "$SCRATCH"
tirsched check long.py -t llvm --werror
tirsched check long.py -t metal 2>&1 | grep -c scalar || true
tirsched long.py --rules cpu.Fallback -t llvm --report -o out.py
tirsched long.py --rules cpu.Fallback -t llvm --report -o out.py --fast-math
sed 's/T.exp/T.sin/' long.py | tirsched check - -t llvm
