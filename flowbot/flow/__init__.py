"""From a YAML file to a compiled flow, or to every fault in it."""
