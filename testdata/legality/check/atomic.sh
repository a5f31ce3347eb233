tirsched check atomic.py
