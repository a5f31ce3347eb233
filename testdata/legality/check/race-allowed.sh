tirsched check race-allowed.py
