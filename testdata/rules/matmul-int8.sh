# Its tiles fit the dynamic shared memory of an A100, but not the 48 KiB of older devices.
tirsched products.py -f bytes --rules gpu.MatmulInt8Tensorization -t nvidia/nvidia-a100 --only-changed
tirsched products.py -f bytes --rules gpu.MatmulInt8Tensorization -t cuda --report >/dev/null
