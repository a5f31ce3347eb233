tirsched maps.py -f running_sums --rules gpu.Fallback -t cuda --only-changed
