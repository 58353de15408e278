flow: support_desk.yaml
now: 2026-01-05T10:00:00Z # A Monday.

setup:
  - user: hi
  - bot: {contains: What can we help you with?, choices: [Buying something, A bill, A problem]}

conversations:
  queues a customer for the right department:
    - tap: A bill
    - bot: {contains: Tell us a little}
    - user: I was charged twice.
    - bot: Thank you. One of us will be with you shortly.
    - expect: {chat.status: 1, chat.departmentId: billing}

  gives the opening hours when it is closed:
    - wait: 10m
    - bot: Are you still there? Take your time.
    - wait: 9h
    - bot: We'll leave it here for now. Write whenever you need us.
    - user: hello again
    - bot: {contains: What can we help you with?}
    - tap: Buying something
    - bot: {contains: Tell us a little}
    - user: Do you ship to Ireland?
    - bot: {contains: [We're closed just now, 9:00 to 17:30]}
    - expect: {chat.status: 1, chat.departmentId: sales}

  finds a person for someone who will not use the menu:
    - user: a person
    - bot: {contains: "Sorry, I didn't catch that."}
    - user: a person, please
    - bot: {contains: "Sorry, I didn't catch that."}
    - user: a person!
    - bot: Thank you. One of us will be with you shortly.

  reassures the queue every quarter of an hour at most:
    - tap: A problem
    - bot: {contains: Tell us a little}
    - user: The lamp flickers.
    - bot: {contains: with you shortly}
    - user: Anyone?
    - bot: {contains: still in the queue}
    - user: Hello?
    - wait: 15m
    - user: Hello??
    - bot: {contains: still in the queue}

  keeps a rating, then goes back to the same agent:
    - agent: {action: take, uid: agent-7, name: Sam}
    - agent: {action: resolve, uid: agent-7, name: Sam}
    - bot: {text: "Before you go, how did we do?", choices: [Great, All right, Not well]}
    - tap: Great
    - bot: Thank you for telling us. It helps!
    - stored: {collection: ratings, key: 2026-01-05 10:00 15555550100, data: {score: 3, agent: agent-7}}
    - wait: 2h
    - user: One more thing
    - bot: {text: Welcome back! Shall I put you through to Sam again?}
    - tap: Yes, please
    - expect: {chat.status: 1, chat.agent: agent-7}

  lets a customer skip the rating and raise something new:
    - agent: {action: resolve, uid: agent-7, name: Sam}
    - bot: {contains: how did we do?}
    - user: Can I ask about a bill?
    - bot: {contains: Welcome back!}
    - tap: It's something new
    - bot: {contains: What can we help you with?}

  thanks for a rating that could not be kept:
    - mock: {node: save_rating, fail: the store is down}
    - agent: {action: resolve, uid: agent-7, name: Sam}
    - bot: {contains: how did we do?}
    - tap: Not well
    - bot: Thank you for telling us. It helps!
    - expect: {chat.status: 3}
