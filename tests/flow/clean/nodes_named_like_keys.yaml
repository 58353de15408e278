start_node: messages
nodes:
  messages: {type: notify, messages: [Hi], on_complete: type}
  type: {type: notify, messages: [Hi], on_complete: timezone}
  timezone: {type: notify, messages: [Hi], on_complete: smart_resolved}
  smart_resolved: {type: notify, messages: [Hi], on_complete: params}
  params: {type: notify, messages: [Hi], on_complete: nodes}
  nodes: {type: notify, messages: [Hi], on_complete: resolved}
