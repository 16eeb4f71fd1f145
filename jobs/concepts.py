"""The concepts, and any stage before them.

spark-submit jobs/concepts.py INPUT... --lang L --out RUN
"""

from metaphor.cli import main

main("run", "--until", "concepts")
