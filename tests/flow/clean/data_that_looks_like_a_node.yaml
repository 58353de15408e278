nodes:
  start:
    type: func
    func_type: system
    func_id: sendWebhook
    properties: {type: notify}
    params:
      url: https://desk.example/events
      type: prompt
      event: {type: notify, on_complete: nowhere}
    on_complete: resolved
