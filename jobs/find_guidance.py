"""spark-submit jobs/find_guidance.py [--lake PATH] [--years 2011-2018]"""

import sys

from finsig.cli import main

if __name__ == "__main__":
    main(["step", "find_guidance", *sys.argv[1:]])
