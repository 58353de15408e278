"""`flowbot init`."""

import shlex
from pathlib import Path

import click


@click.command("init", short_help="Write a first flow, with its tests.")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False))
def command(folder: str) -> None:
    """Write a working flow into DIR (default: here), with conversations that test it, schemas for
    your editor and a GitHub workflow. Nothing is overwritten.
    """
    from flowbot.authoring.starter import FLOW, WORKFLOW, write_starter
    from flowbot.core.terminal import printable

    for path, is_new in write_starter(Path(folder)):
        click.echo(printable(f"Wrote {path}" if is_new else f"Kept {path}, which was there"))
    flow = shlex.quote(str(Path(folder, FLOW)))
    advice = (
        f"\nChat with it:    flowbot run {flow}"
        f"\nLook for faults: flowbot check {flow}"
        f"\nRun its tests:   flowbot test {shlex.quote(folder)}"
        f"\nFor CI, set the variable FLOWBOT_SOURCE, as {WORKFLOW} explains."
    )
    click.echo(printable(advice))
