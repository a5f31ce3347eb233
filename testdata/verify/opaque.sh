tirsched verify pair.py pair.py
