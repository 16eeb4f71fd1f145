"""The whole job on the State of the Union addresses.

spark-submit jobs/demo.py --out RUN
"""

from metaphor.cli import main

main("demo")
