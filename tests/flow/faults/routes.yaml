nodes:
  start: {type: notify, messages: [Hi], on_complete: goodby}
  goodbye: {type: notify, messages: [Bye], on_complete: resolve}
  lost: {type: notify, messages: [Hi], on_complete: atlantis}
  none: {type: notify, messages: [Hi]}
  blank: {type: notify, messages: [Hi], on_complete: }
  key_slip: {type: notify, messages: [Hi], on_compete: resolved}
  camel: {type: notify, messages: [Hi], onComplete: resolved}
  next: {type: notify, messages: [Hi], next: goodbye}
  success: {type: notify, messages: [Hi], on_success: goodbye, on_error: handoff}
  listed: {type: notify, messages: [Hi], on_complete: [goodbye]}
  templated: {type: notify, messages: [Hi], on_complete: "%state:store.next%"}
  not_its_route: {type: notify, messages: [Hi], on_complete: resolved, on_not_found: handoff}
  under_params:
    type: func
    func_type: system
    func_id: storeValue
    params:
      key: a
      value: 1
      on_complete: resolved
  under_open_params:
    type: func
    func_type: system
    func_id: matchExpression
    params:
      expression: a > 1
      a: 2
      on_failure: handoff
    on_complete: resolved
  cases:
    type: func
    func_type: system
    func_id: switchNode
    params:
      input: "%chat:title%"
      cases: {a: goodbye, b: atlantis, c: }
  keywords:
    type: func
    func_type: system
    func_id: keywordsRoute
    params: {goodby: bye, goodbye: "(unclosed"}
    on_complete: resolved
