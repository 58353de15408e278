flow: order_status.yaml

setup:
  - mock:
      node: find_order
      body: {id: 1001, email: buyer@mail.example, status: on its way, due: 2026-01-08}
  - mock: {node: draw_code, result: 482913}
  - mock: {node: email_code}
  - user: hi
  - bot: Hello! Let's find your order. What's its number?

conversations:
  tells the status to someone who has the code:
    - user: 1001
    - bot: {contains: we've emailed you a six-digit code}
    - expect:
        calls[0].params.url: https://shop.example/api/orders/1001
        calls[1].params.to: buyer@mail.example
        contains(to_string(calls[1].params.content), '482913'): true
    - user: 482913
    - bot: |-
        Thank you! Your order is on its way.
        It should reach you on Thursday 8 January.

  allows three guesses at an order, whoever makes them:
    - user: 1001
    - bot: {contains: six-digit code}
    - user: 111111
    - bot: {contains: doesn't match}
    - bot: {contains: six-digit code}
    - user: 222222
    - bot: {contains: doesn't match}
    - bot: {contains: six-digit code}
    - user: 333333
    - bot: {contains: doesn't match}
    - bot: {contains: We can't send another code}
    - chat: {id: "15555550101"}
    - user: hi
    - bot: {contains: What's its number?}
    - user: 1001
    - bot: {contains: We can't send another code}

  lets a code expire after ten minutes:
    - user: 1001
    - bot: {contains: six-digit code}
    - wait: 10m
    - user: 482913
    - bot: {contains: What's its number?}

  offers another try for an unknown number:
    - mock: {node: find_order, status: 404}
    - user: 9999
    - bot: {contains: I can't find that order., choices: [Try again, Talk to a person]}
    - tap: Try again
    - bot: {contains: What's its number?}
    - user: 9998
    - bot: {contains: I can't find that order.}
    - tap: Talk to a person
    - expect: {chat.status: 1}

  hands off when the shop is down:
    - mock: {node: find_order, status: 503}
    - user: 1001
    - bot: {contains: something went wrong on our side}
    - expect: {chat.status: 1}

  sends no code that it cannot count:
    - mock: {node: count_code, fail: the store is down}
    - user: 1001
    - bot: {contains: something went wrong on our side}
    - expect: {"calls[*].node": [find_order]}

  hands off when the email does not go:
    - mock: {node: email_code, fail: the mail server is down}
    - user: 1001
    - bot: {contains: something went wrong on our side}
