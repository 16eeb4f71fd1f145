"""The tagged expressions, and the counts that they rest on.

spark-submit jobs/expressions.py INPUT... --lang L --out RUN
"""

from metaphor.cli import main

main("run", "--until", "expressions")
