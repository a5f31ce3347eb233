tirsched verify matmul.py tiled.py --bind n=100000000
