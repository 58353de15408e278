  start_node: nodes
  messages:
    prompt_wrong_answer: {default: Please pick one.}
  nodes: {type: notify, messages: [Hi], on_complete: smart_resolved}
  smart_resolved: {type: notify, messages: [Hi], on_complete: resolved}
