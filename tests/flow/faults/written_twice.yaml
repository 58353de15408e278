nodes:
  start:
    type: notify
    messages: [Hi]
    messages: [Hello]
    on_complete: resolved
  start: {type: notify, messages: [Hi], on_complete: resolved}
