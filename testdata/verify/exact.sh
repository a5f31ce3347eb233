tirsched verify matmul.py tiled.py --rtol 0 --bind n=1
