"""The whole job: spark-submit jobs/run.py INPUT... --lang L --out RUN"""

import sys

from metaphor.cli import main

sys.argv.insert(1, "run")
main()
