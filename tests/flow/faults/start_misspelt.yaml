startNode: hello
nodes:
  hello: {type: notify, messages: [Hi], on_complete: resolved}
