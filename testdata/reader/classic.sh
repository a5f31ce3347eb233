tirsched fmt classic.py
tirsched fmt classic.py --dialect 0.27
