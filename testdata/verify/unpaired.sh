tirsched verify pair.py matmul.py
