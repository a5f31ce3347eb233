target: llvm
rules: [default]
