tirsched products.py -f bytes --rules gpu.MatmulInt8Tensorization -t cuda --only-changed
