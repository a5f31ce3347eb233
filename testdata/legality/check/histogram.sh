tirsched check histogram.py
