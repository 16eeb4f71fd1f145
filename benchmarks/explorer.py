"""How long the explorer's views and decisions take, beside opening the run and listing a topic.

    python -m benchmarks.explorer RUN TOPIC SOURCE

It works on a copy of the run. Times are of the processor, without the browser's.
"""

import json
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from typing import Any

from metaphor.api.results import Tables
from metaphor.pipeline.exploring import Newest
from metaphor.report.workbench import Workbench
from metaphor.store.reader import StoredRun


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    started = time.process_time()
    work(*arguments, **options)
    return time.process_time() - started


def main(run: str, topic: str, source: str) -> None:
    command = seconds(lambda: Tables.open(run, lambda _: None).sources(topic))
    print(f"{'`sources` on a newly opened run':48}{command:6.2f} s")
    bench = Workbench(Newest(StoredRun.open(run)))
    print(f"{'start':48}{seconds(bench.warm_up):6.2f} s")

    def show(route: str, remark: str = "") -> None:
        first = seconds(lambda: json.dumps(bench.view("", route)))
        rest = seconds(lambda: json.dumps(bench.later("", route)))
        print(f"{route + remark:48}{first:6.2f} s, {first / command:.2f}x; the rest {rest:.2f} s")

    target, mapping = f"target={topic}", f"source={source}&target={topic}"
    document = bench.reading().metadata.ids[-1]
    for route in (
        *("findings", "topics", "sources", "trends", "groups", "concepts", "methods", "coding"),
        *(f"topic?{target}", f"source?source={source}", f"mapping?{mapping}"),
        *("sentences", f"sentences?source={source}&sort=word", f"document?document={document}"),
        *(f"code?{mapping}", f"code?{target}&order=likely"),
    ):
        show(route)

    setup = bench.view("", f"code?{target}&sort=random")["desk"]
    items, spent = bench.items("", setup["queue"][:300], setup["result"])["items"], 0.0
    for item in items:
        word = item["words"][item["focus"]] | {"verdict": "accepted"}
        spent += seconds(bench.decide, "coder", uuid.uuid4().hex, **item["place"], decisions=[word])
    print(f"{'a decision':48}{spent / len(items):6.3f} s")
    for route in f"topic?{target}", "findings":
        show(route, f", after {len(items)} decisions")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(shutil.copytree(sys.argv[1], f"{scratch}/run"), *sys.argv[2:])
