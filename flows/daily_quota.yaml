# A garden centre's advice line: three free questions a day for each customer.
identifier: daily-quota

properties:
  allowance: 3

nodes:
  start:
    type: prompt
    prompt_type: text
    messages: ["Hello! What would you like to ask our gardeners?"]
    on_complete: count_question

  # The date in the key starts a new count at midnight. The expiry only tidies up.
  count_question:
    type: func
    func_type: dataStorage
    func_id: increment
    params:
      collection: questions_asked
      key: '%time:now("yyyy-MM-dd","Europe/London")% %chat:_id%'
      field: count
      expiresIn: 2
      expiresInUnit: days
    on_complete: is_allowed

  # Counting first and judging after leaves no gap for a second message to slip through.
  is_allowed:
    type: func
    func_type: system
    func_id: matchExpression
    params:
      expression: count <= allowance
      count: "%state:node.count_question.data.count%"
      allowance: "%state:props.allowance%"
    on_complete: pass_on
    on_failure: come_back_tomorrow

  pass_on:
    type: notify
    department: gardeners
    messages:
      - Thank you! A gardener will answer here soon.
      - That was question %state:node.count_question.data.count% of your %state:props.allowance% for today.
    on_complete: handoff

  come_back_tomorrow:
    type: notify
    messages: ["You've had your %state:props.allowance% questions for today. We'd love to hear this one tomorrow!"]
    on_complete: resolved
