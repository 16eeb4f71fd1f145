"""Local Spark's Python daemon, on the installed PySpark.

Spark puts a zip of PySpark first on a worker's path. It has no bytecode, so every worker would
compile it again, and Python would list it again before every task.
"""

import os
import sys
from importlib.machinery import PathFinder

from metaphor.runtime.startup import start_lightly

if __name__ == "__main__":
    unzipped = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    if all(PathFinder.find_spec(name, unzipped) for name in ("pyspark", "py4j", "metaphor")):
        sys.path[:] = unzipped

    from pyspark.daemon import manager

    os.register_at_fork(after_in_child=start_lightly)  # No thread may start before a fork.
    manager()
