tirsched maps.py -f accumulate --rules default -t cuda --only-changed --verify
