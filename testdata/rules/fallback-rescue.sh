tirsched maps.py -f tiled --rules gpu.Transpose,gpu.Fallback -t cuda --only-changed
