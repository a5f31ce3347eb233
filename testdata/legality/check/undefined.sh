tirsched check undefined.py
