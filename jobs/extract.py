"""The counts.

spark-submit jobs/extract.py INPUT... --lang L --out RUN
"""

from metaphor.cli import main

main("run", "--until", "extract")
