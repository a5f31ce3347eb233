tirsched maps.py -f opaque --rules gpu.Transpose,gpu.Fallback -t cuda --only-changed
