flow: returning_customer.yaml

setup:
  - user: hi
  - bot: What shall we call you?
  - user: Noor
  - bot: {text: "Hi Noor, how can we help?", choices: [Orders, Agent]}

conversations:
  asks until an order number has five characters:
    - tap: Orders
    - bot: Order number?
    - user: 123
    - bot: Order number?
    - user: 00417
    - bot: Thanks Noor, order 00417 is on its way.
    - expect: {chat.status: 3}

  remembers a name for one day:
    - user: 1
    - bot: Order number?
    - user: 48213
    - bot: Thanks Noor, order 48213 is on its way.
    - wait: 23h
    - user: hello again
    - bot: Hi Noor, how can we help?
    - tap: Orders
    - bot: Order number?
    - user: 48214
    - bot: Thanks Noor, order 48214 is on its way.
    - wait: 1h
    - user: hello again
    - bot: What shall we call you?

  keeps each customer's name apart:
    - chat: {id: "15555550101"}
    - user: hi
    - bot: What shall we call you?
    - stored: {collection: customers, key: "15555550100", data: {name: Noor}}

  fetches an agent when asked:
    - tap: Agent
    - bot: An agent will join.
    - expect: {chat.status: 1}

  fetches an agent after three answers that pick nothing:
    - user: what?
    - bot: {choices: [Orders, Agent]}
    - user: pardon?
    - bot: {choices: [Orders, Agent]}
    - user: help
    - bot: An agent will join.
