tirsched check threads.py
