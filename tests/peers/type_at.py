"""Runs a program at a terminal and types at it: `type_at.py SCRIPT PROGRAM ARGUMENTS…`.

SCRIPT is a JSON list of pairs: a text to wait for, and the keys to type then. Prints the exit code
and all that the terminal showed.
"""

import io
import json
import sys

import pexpect


def main(script: list[tuple[str, str]], program: str, arguments: list[str]) -> None:
    screen = io.StringIO()
    child = pexpect.spawn(program, arguments, encoding="utf-8", timeout=60)
    child.logfile_read = screen
    for awaited, keys in script:
        child.expect_exact(awaited)
        child.send(keys)
    child.expect(pexpect.EOF)
    child.close()
    print(json.dumps({"exit": child.exitstatus, "screen": screen.getvalue()}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), sys.argv[2], sys.argv[3:])
