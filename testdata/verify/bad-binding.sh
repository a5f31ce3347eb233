tirsched verify matmul.py tiled.py --bind n=three
