flow: daily_quota.yaml
now: 2026-07-06T22:00:00Z # An hour before midnight in London.

setup:
  - seed: {collection: questions_asked, key: 2026-07-06 15555550100, data: {count: 2}, ttl: 2d}
  - user: hi
  - bot: Hello! What would you like to ask our gardeners?
  - user: When do I prune roses?
  - bot: {contains: question 3 of your 3 for today}
  - agent: {action: resolve, uid: agent-7, name: Sam}

conversations:
  refuses a fourth question until midnight:
    - user: hi
    - bot: {contains: What would you like to ask}
    - user: And lavender?
    - bot: You've had your 3 questions for today. We'd love to hear this one tomorrow!
    - wait: 1h
    - user: hi
    - bot: {contains: What would you like to ask}
    - user: And lavender?
    - bot: {contains: question 1 of your 3 for today}
    - expect: {chat.status: 1, chat.departmentId: gardeners}

  counts each customer apart:
    - chat: {id: "15555550101"}
    - user: hi
    - bot: {contains: What would you like to ask}
    - user: Is moss bad for a lawn?
    - bot: {contains: question 1 of your 3 for today}
