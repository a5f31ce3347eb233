tirsched check declarations.py
