tirsched verify matmul.py tiled.py --budget 100
