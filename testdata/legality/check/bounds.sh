tirsched check bounds.py
