tirsched products.py -f packed --rules gpu.LowBatchGEMV -t metal --only-changed
