tirsched check race.py
