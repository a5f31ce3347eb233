tirsched maps.py -f transpose --rules gpu.Transpose -t cuda --only-changed
