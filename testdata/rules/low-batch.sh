tirsched products.py -f few_rows --rules 'gpu.LowBatchGEMV(bucket=2)' -t cuda --only-changed
