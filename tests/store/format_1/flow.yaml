identifier: format-1
collections:
  orders: {history: 2}
  totals: {}
triggers:
  tally: {every: 1m, watch: orders, node: add}

nodes:
  start:
    type: prompt
    prompt_type: choice
    messages: ["Tea, %chat:title%?"]
    choices: [{title: "Yes", id: 1, on_select: pour}, {title: Agent, on_select: handoff}]
  pour: {type: notify, messages: ["Poured %state:node.start.id%."], on_complete: resolved}
  slowly: {type: notify, messages: [Wait.], delay_complete_seconds: 1, on_complete: late}
  late: {type: notify, messages: ["Late %state:input.n%."], on_complete: resolved}
  plan:
    type: func
    func_type: chat
    func_id: schedule
    params: {node: late, in: 1h, input: {n: 2}}
    on_complete: resolved
  add:
    type: func
    func_type: dataStorage
    func_id: increment
    params: {collection: totals, field: sum, by: "%state:input.data.amount%"}
    on_complete: resolved
