"""The command line, run in the current folder."""

import json

from click.testing import CliRunner

from flowbot.cli import main


def flowbot(*arguments, status=0, typed=None):
    result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def json_of(*arguments, status=0):
    lines = flowbot(*arguments, "--json", status=status).stdout.splitlines()
    return [json.loads(line) for line in lines]
