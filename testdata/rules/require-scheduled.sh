tirsched maps.py --rules gpu.Fallback -t cuda --require-scheduled
