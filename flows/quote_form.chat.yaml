flow: quote_form.yaml

setup:
  - user: hi
  - bot: {contains: Where are you moving from?}
  - user: Leeds
  - bot: And where to?

conversations:
  files a form that is filled in at one sitting:
    - user: York
    - bot: {choices: [A room, A flat, A house]}
    - tap: A flat
    - bot: Thank you! We'll send your quote for Leeds to York shortly.
    - expect:
        chat.crmData.move: {from: Leeds, to: York, size: A flat}
        chat.departmentId: sales
    - stored: {collection: drafts, key: "15555550100", data: null}

  resumes at each question where it was left:
    - wait: 10d
    - bot: {contains: No rush!}
    - user: I'm back
    - bot: Welcome back! Shall we carry on with your move from Leeds?
    - tap: Carry on
    - bot: And where to?
    - user: York
    - bot: {contains: Last one}
    - wait: 10d
    - bot: {contains: No rush!}
    - user: Back again
    - bot: {contains: Welcome back!}
    - tap: Carry on
    - bot: {contains: Last one}
    - tap: A house
    - bot: Thank you! We'll send your quote for Leeds to York shortly.

  starts again if asked to:
    - user: York
    - bot: {contains: Last one}
    - wait: 1d
    - bot: {contains: No rush!}
    - user: hi
    - bot: {contains: Welcome back!}
    - tap: Start again
    - bot: {contains: Where are you moving from?}
    - user: Bath
    - bot: And where to?
    - stored: {collection: drafts, key: "15555550100", data: {from: Bath, next: to}}

  forgets a draft after two weeks:
    - wait: 14d
    - bot: {contains: No rush!}
    - user: hi
    - bot: {contains: Where are you moving from?}

  files a request although its draft cannot be removed:
    - mock: {node: drop_draft, fail: the store is down}
    - user: York
    - bot: {contains: Last one}
    - tap: A room
    - bot: {contains: We'll send your quote}
