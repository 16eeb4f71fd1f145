"""The whole job.

spark-submit jobs/run.py INPUT... --lang L --out RUN
"""

from metaphor.cli import main

main("run")
