"""`flowbot schema`."""

import click

from flowbot.cli.options import plugin_option


@click.command("schema")
@click.argument("kind", type=click.Choice(["flow", "conversation"]), default="flow")
@click.option("--conversations", is_flag=True, help="The same as `schema conversation`.")
@plugin_option
def command(kind: str, conversations: bool, plugins: tuple[str, ...]) -> None:
    """Print the JSON Schema of flows or of conversation files.

    Save it, and name it in a YAML file's first line for an editor to complete and underline:

    \b
      flowbot schema > flow.schema.json
      # yaml-language-server: $schema=flow.schema.json
    """
    import msgspec

    from flowbot.authoring.schema import conversation_schema, flow_schema
    from flowbot.nodes.catalog import Catalog

    is_flow = kind == "flow" and not conversations
    schema = flow_schema(Catalog(plugins)) if is_flow else conversation_schema()
    click.echo(msgspec.json.format(msgspec.json.encode(schema), indent=2))
