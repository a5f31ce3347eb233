tirsched check unwritten-through-copy.py
