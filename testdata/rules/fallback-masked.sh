tirsched maps.py -f masked_rows --rules default -t cuda --only-changed --verify
