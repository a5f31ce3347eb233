tirsched verify matmul.py tiled.py --bind nn=3
