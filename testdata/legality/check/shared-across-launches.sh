# Only a reduction across threads itself may go on from one launch to the next.
tirsched check shared-across-launches.py
