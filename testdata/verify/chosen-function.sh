tirsched verify pair.py pair.py -f "d*"
