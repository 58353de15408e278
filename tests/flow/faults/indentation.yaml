nodes:
  start:
    type: notify
    messages: [Hi]
    on_complete: too_deep
    too_deep:
      type: notify
      messages: [Deep]
      on_complete: flat
  flat:
  type: notify
  messages: [Flat]
  on_complete: too_shallow
  prompt_retries: 3
too_shallow:
  type: notify
  messages: [Shallow]
  on_complete: resolved
