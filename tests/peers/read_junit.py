"""Prints each test case of a JUnit file with the texts of its failures, as JSON."""

import json
import sys

from junitparser import JUnitXml


def failures(path: str) -> dict[str, list[str | None]]:
    cases = [case for suite in JUnitXml.fromfile(path) for case in suite]
    return {str(case.name): [result.text for result in case.result] for case in cases}


if __name__ == "__main__":
    print(json.dumps(failures(sys.argv[1])))
