flow: clinic.yaml
now: 2026-01-08T10:00:00Z # A Thursday.

setup:
  - user: hi
  - &menu {bot: {contains: What can we do for you?}}

conversations:
  books a visit and reminds that morning:
    - tap: Book a visit
    - bot: {text: Which day suits you?, choices: [Friday 9 January, Saturday 10 January]}
    - tap: Friday 9 January
    - bot: {choices: ["09:00", "11:00", "14:00"]}
    - tap: "11:00"
    - bot: |-
        You're booked for Friday 9 January at 11:00.
        We'll remind you that morning.
    - wait: 21h
    - wait: 30m
    - bot: Good morning! We look forward to seeing you today at 11:00.

  gives a time that two patients were shown to the first who picks it:
    - tap: Book a visit
    - bot: Which day suits you?
    - tap: Friday 9 January
    - bot: {choices: ["09:00", "11:00", "14:00"]}
    - chat: {id: "15555550101"}
    - user: hi
    - *menu
    - tap: Book a visit
    - bot: Which day suits you?
    - tap: Friday 9 January
    - bot: {choices: ["09:00", "11:00", "14:00"]}
    - tap: "09:00"
    - bot: {contains: You're booked}
    - chat: {id: "15555550100"}
    - tap: "09:00"
    - bot: I'm sorry, someone has just taken that time.
    - bot: {choices: ["11:00", "14:00"]}
    - stored:
        collection: slots
        key: 2026-01-09T09:00
        data: {time: "09:00", patient: "15555550101", visit: "Fri 9 Jan, 09:00"}

  cancels a visit, frees its time and sends no reminder:
    - tap: Book a visit
    - bot: Which day suits you?
    - tap: Saturday 10 January
    - bot: {contains: These times are free}
    - tap: "14:00"
    - bot: {contains: You're booked}
    - user: hi
    - *menu
    - tap: Cancel a visit
    - bot: {choices: ["Sat 10 Jan, 14:00", None of them]}
    - tap: Sat 10 Jan, 14:00
    - bot: That visit is cancelled. Thank you for letting us know.
    - wait: 1d
    - user: hi
    - *menu
    - tap: Book a visit
    - bot: {choices: [Saturday 10 January, Monday 12 January]}
    - tap: Saturday 10 January
    - bot: {choices: ["09:00", "11:00", "14:00"]}
    - wait: 3d
    - bot: Are you still there? Nothing has changed yet.

  never cancels a visit that has passed to someone else:
    - seed:
        collection: slots
        key: 2026-01-09T09:00
        data: {time: "09:00", patient: "15555550100", visit: "Fri 9 Jan, 09:00"}
        tags: [patient 15555550100]
    - tap: Cancel a visit
    - bot: {contains: Which visit}
    - tap: None of them
    - *menu
    - tap: Cancel a visit
    - bot: {contains: Which visit}
    - seed: {collection: slots, key: 2026-01-09T09:00, data: {time: "09:00", patient: "15555550101"}}
    - tap: Fri 9 Jan, 09:00
    - bot: You have no visits booked with us.
    - *menu

  says when a day is full:
    - seed: {collection: slots, key: 2026-01-09T09:00, data: {time: "09:00", patient: a}}
    - seed: {collection: slots, key: 2026-01-09T11:00, data: {time: "11:00", patient: b}}
    - seed: {collection: slots, key: 2026-01-09T14:00, data: {time: "14:00", patient: c}}
    - tap: Book a visit
    - bot: Which day suits you?
    - tap: Friday 9 January
    - bot: I'm sorry, Friday 9 January is fully booked.
    - *menu
    - tap: Talk to reception
    - expect: {chat.status: 1}

  confirms no booking that it could not write:
    - mock: {node: book, fail: the store is down}
    - tap: Book a visit
    - bot: Which day suits you?
    - tap: Friday 9 January
    - bot: {contains: These times are free}
    - tap: "09:00"
    - bot: {contains: I can't reach the diary}
    - wait: 2d
    - expect: {chat.status: 1}

  keeps the reminder of a visit that it could not cancel:
    - tap: Book a visit
    - bot: Which day suits you?
    - tap: Friday 9 January
    - bot: {contains: These times are free}
    - tap: "14:00"
    - bot: {contains: You're booked}
    - user: hi
    - *menu
    - tap: Cancel a visit
    - bot: {contains: Which visit}
    - mock: {node: cancel, fail: the store is down}
    - tap: Fri 9 Jan, 14:00
    - bot: {contains: I can't reach the diary}
    - wait: 1d
    - bot: {contains: seeing you today at 14:00}

  never takes an unreadable diary for an empty one:
    - mock: {node: find_visits, fail: the store is down}
    - tap: Cancel a visit
    - bot: {contains: I can't reach the diary}

  fetches reception for a patient whom the menu does not help:
    - user: it hurts
    - bot: {choices: [Book a visit, Cancel a visit, Talk to reception]}
    - user: my tooth
    - bot: {choices: [Book a visit, Cancel a visit, Talk to reception]}
    - user: please
    - expect: {chat.status: 1}
