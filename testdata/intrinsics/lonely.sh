tirsched input.py -r double.py --intrinsics lonely.intrinsics.py
