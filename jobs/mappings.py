"""The last stage, which publishes the result.

spark-submit jobs/mappings.py INPUT... --lang L --out RUN
"""

from metaphor.cli import main

main("run", "--until", "mappings")
