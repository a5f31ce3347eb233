# One parallel loop pads and convolves each stack of planes, several whole rows at a time.
tirsched depthwise.py --rules default -t 'llvm -mcpu=znver3' --verify --werror | grep -E '^ *for '
