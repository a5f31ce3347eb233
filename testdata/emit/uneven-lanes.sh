# A repeated cell, and a count that stops growing, are listed lane by lane.
tirsched emit uneven-lanes.py -t 'llvm -mcpu=haswell' | sed -n '/^int tir_main/,$p'
tirsched verify --native uneven-lanes.py uneven-lanes.py >/dev/null
