tirsched maps.py -f tiled --rules default -t cuda --only-changed --verify
