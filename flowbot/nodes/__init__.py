"""One declaration per kind of node. Validation, schema, graph and reference derive from it."""
