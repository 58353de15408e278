# yaml-language-server: $schema=conversation.schema.json
flow: bot.yaml

# Every conversation begins with these steps.
setup:
  - user: hi
  - bot: Hello! What shall we call you?
  - user: Dana
  - bot:
      text: How can we help?
      choices: [Opening hours, Talk to a person]

conversations:
  remembers a customer who comes back:
    - tap: Opening hours
    - bot: We are open Monday to Friday, 9 to 5.
    - wait: 2d
    - user: hello again
    - bot: Welcome back, Dana!
    - bot: How can we help?

  fetches a person on request:
    - tap: Talk to a person
    - bot: Someone will be with you shortly.

  fetches a person after three wrong answers:
    - user: what?
    - bot: {choices: [Opening hours, Talk to a person]}
    - user: pardon?
    - bot: {choices: [Opening hours, Talk to a person]}
    - user: help
    - bot: Someone will be with you shortly.
