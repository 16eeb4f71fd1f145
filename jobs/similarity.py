"""The graph of nouns, and any stage before it.

spark-submit jobs/similarity.py INPUT... --lang L --out RUN
"""

from metaphor.cli import main

main("run", "--until", "similarity")
