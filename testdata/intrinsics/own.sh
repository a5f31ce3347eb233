# The implementation takes the index type of the function.
tirsched input.py -r double.py --intrinsics own.intrinsics.py --verify
