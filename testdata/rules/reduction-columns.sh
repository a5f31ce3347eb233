tirsched rows.py -f column_mean --rules gpu.Reduction -t cuda --only-changed
