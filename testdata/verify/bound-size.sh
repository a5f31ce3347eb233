tirsched verify matmul.py tiled.py --bind n=37 --seed 5
