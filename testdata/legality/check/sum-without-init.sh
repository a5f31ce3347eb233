tirsched check sum-without-init.py
