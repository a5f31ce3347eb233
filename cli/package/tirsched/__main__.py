"""`python -m tirsched` is the program."""

import os
import sys

from .program import program_path

os.execv(program_path(), ["tirsched", *sys.argv[1:]])
