nodes:
  - start:
      type: notify
      messages: [Hi]
      on_complete: resolved
