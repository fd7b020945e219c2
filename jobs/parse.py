"""spark-submit jobs/parse.py [--lake PATH] [--years 2011-2018]"""

import sys

from finsig.cli import main

if __name__ == "__main__":
    main(["step", "parse", *sys.argv[1:]])
