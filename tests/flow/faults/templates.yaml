nodes:
  start:
    type: notify
    messages:
      - "Hi %chat:title"
      - "Hi %caht:title%"
      - "Hi %state:name%"
      - "Hi %chat:title|toUppercase%"
      - "Hi %chat:title|slice('a')%"
      - "Hi %env:TOKEN%"
      - "Hi %chat:title|trimm% and %state:stor.name%"
      - |
        Dear customer,
        it is %time:nwo%.
    on_complete: resolved
