tirsched list rules | grep -v '^cpu'
tirsched help gpu.LowBatchGEMV
