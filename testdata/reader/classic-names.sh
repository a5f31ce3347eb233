tirsched fmt classic-names.py
tirsched fmt classic-names.py --dialect 0.27
