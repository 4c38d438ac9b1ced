"""Compares two JUnit files test by test. usage: compare_results.py BARE.xml PRELOADED.xml"""

import sys
from collections import Counter
from xml.etree import ElementTree

MARKS = {"failure": "failed", "error": "failed", "skipped": "skipped"}


def read_results(path: str) -> dict[str, str]:
    results: dict[str, str] = {}
    for case in ElementTree.parse(path).iter("testcase"):
        name = case.get("name", "")
        result = next((MARKS[part.tag] for part in case if part.tag in MARKS), "passed")
        if results.get(name) != "failed":
            results[name] = result
    return results


def main() -> int:
    bare, preloaded = (read_results(path) for path in sys.argv[1:3])
    for side, results in ("bare", bare), ("preloaded", preloaded):
        counts = sorted(Counter(results.values()).items())
        print(f"{side}: {len(results)} tests,", ", ".join(f"{n} {word}" for word, n in counts))
    different = [name for name in sorted(bare | preloaded) if bare.get(name) != preloaded.get(name)]
    for name in different:
        print(f"{name}: {bare.get(name, 'not run')} bare, {preloaded.get(name, 'not run')} preloaded")
    print(f"{len(different)} differences")
    return 1 if different or "passed" not in bare.values() else 0


sys.exit(main())
