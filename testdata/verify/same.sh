tirsched verify matmul.py tiled.py
