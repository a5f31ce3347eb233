# The period of the first indices, 4 times 2 ** 30, does not fit its type.
tirsched check wide-period.py --werror
echo checked
