sed '/T.where/d' tiled.py | tirsched verify - matmul.py --bind n=3
