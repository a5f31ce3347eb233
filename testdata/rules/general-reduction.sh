tirsched rows.py -f softmax --rules gpu.GeneralReduction -t metal --only-changed
