tirsched maps.py -f recurrence --rules gpu.Fallback -t cuda --only-changed
