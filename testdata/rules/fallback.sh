tirsched maps.py -f scale_shift --rules gpu.Fallback -t cuda --only-changed
