tirsched rows.py -f row_sum --rules gpu.Reduction -t cuda --only-changed
