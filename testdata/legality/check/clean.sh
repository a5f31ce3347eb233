tirsched check clean.py
