"""Flows and conversations written for one test."""

from textwrap import dedent, indent

from click.testing import CliRunner

from flowbot.cli import main

SHOP = """\
start:
  type: prompt
  prompt_type: text
  messages: [Name?]
  on_complete: menu
menu:
  type: prompt
  prompt_type: choice
  messages: ["Hi %state:node.start.text%"]
  choices:
    - {title: Tea, on_select: thanks}
    - {title: Cake, on_select: order}
thanks: {type: notify, messages: [Thanks.], on_complete: bye}
bye: {type: notify, messages: [Bye., Come again.], on_complete: resolved}
order:
  type: func
  func_type: system
  func_id: request
  params: {url: "https://shop.example/order", keepResponse: true}
  on_complete: thanks
"""


def run_tests(*arguments):
    return CliRunner().invoke(main, ["test", *map(str, arguments)], catch_exceptions=False)


def write_files(folder, steps, flow=SHOP, head=""):
    """A flow, and a file with one conversation, whose first step is on line 4 without `head`."""
    (folder / "flow.yaml").write_text(dedent(flow), "utf-8")
    path = folder / "talk.chat.yaml"
    body = indent(dedent(steps).strip("\n"), "    ")
    path.write_text(f"flow: flow.yaml\n{head}conversations:\n  talks:\n{body}\n", "utf-8")
    return path


def replay(folder, steps, flow=SHOP, head=""):
    return run_tests(write_files(folder, steps, flow, head))


def assert_passes(result):
    assert result.exit_code == 0, result.output
