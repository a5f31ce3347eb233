tirsched maps.py -f add_in_place --rules gpu.Fallback -t cuda --only-changed
