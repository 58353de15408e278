- id: flowbot-check
  name: flowbot check
  description: Finds the faults of flows and conversation files.
  language: python
  # A folder, unlike a file's name, lets it pass over YAML that is no flow.
  entry: flowbot check .
  pass_filenames: false
  types: [yaml]
