# flowbot run flows/plugins/order_status.yaml --plugin flows/plugins/orders.py
identifier: order_status
nodes:
  start:
    type: prompt
    prompt_type: text
    messages: [What is your order number?]
    on_complete: find_order

  find_order:
    type: func
    func_type: crm
    func_id: findOrder
    params: # flowbot: ignore[no-plugin]
      number: "%state:node.start.text%"
    on_complete: tell_status
    on_failure: not_found

  tell_status:
    type: notify
    messages: ["Your %chat:crmData.order.item% is %chat:crmData.order.status%."]
    on_complete: resolved

  not_found:
    type: notify
    messages: [We cannot find that order. A colleague will take over.]
    on_complete: handoff
