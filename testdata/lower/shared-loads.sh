tirsched emit shared-loads.py --lang tir -t 'llvm -mcpu=haswell'
