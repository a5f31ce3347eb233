tirsched rows.py -f softmax --rules cpu.Reduction -t arm/rasp4b64 --only-changed
