"""Raw text to CoNLL-U.

spark-submit jobs/parse.py INPUT... --lang L --out DIR
"""

from metaphor.cli import main

main("parse")
