tirsched emit symbolic.py --lang tir -t llvm | sed -E 's/T.int64\(([0-9]+)\)/\1/g' | grep -v '^#'
