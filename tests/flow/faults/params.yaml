working_time:
  office: {mon-fri: 9-17}
nodes:
  start:
    type: func
    func_type: system
    func_id: storeValue
    key: name
    value: Dana
    on_complete: resolved
  params_slip:
    type: func
    func_type: system
    func_id: storeValue
    param: {key: name, value: Dana}
    on_complete: resolved
  no_params: {type: func, func_type: system, func_id: storeValue, on_complete: resolved}
  params_list: {type: func, func_type: system, func_id: storeValue, params: [a], on_complete: resolved}
  several_at_once:
    type: func
    func_type: dataStorage
    func_id: set
    params:
      collection: my orders
      key: a
      data: text
      expiresIn: soon
      merge: perhaps
    on_complete: resolved
  too_long:
    type: func
    func_type: dataStorage
    func_id: set
    params: {collection: a, key: a, data: {}, expiresIn: 30, expiresInUnit: days}
    on_complete: resolved
  unit:
    type: func
    func_type: dataStorage
    func_id: set
    params: {collection: a, key: a, data: {}, expiresIn: 1, expiresInUnit: weeks}
    on_complete: resolved
  expiry_slip:
    type: func
    func_type: dataStorage
    func_id: set
    params: {collection: a, key: a, data: {}, expires_in: 1, expiresInUnit: days}
    on_complete: resolved
  key_slip:
    type: func
    func_type: dataStorage
    func_id: get
    params: {colection: a, kye: a}
    on_complete: resolved
  page: {type: func, func_type: dataStorage, func_id: list, params: {collection: a, limit: 5000}, on_complete: resolved}
  assignment:
    type: func
    func_type: system
    func_id: matchExpression
    params: {expression: a = 1, a: 1}
    on_complete: resolved
  template_in_expression:
    type: func
    func_type: system
    func_id: matchExpression
    params: {expression: '%chat:title% == "Dana"'}
    on_complete: resolved
  variable_outside:
    type: func
    func_type: system
    func_id: matchExpression
    params: {expression: age > 1}
    age: 3
    on_complete: resolved
  expression_slip:
    type: func
    func_type: system
    func_id: matchExpression
    params: {expresion: age > 1, age: 3}
    on_complete: resolved
  schedule: {type: func, func_type: system, func_id: checkWorkingTime, params: {type: ofice}, on_complete: resolved}
  method: {type: func, func_type: system, func_id: request, params: {url: "https://a.example", method: fetch}, on_complete: resolved}
  labels: {type: func, func_type: chat, func_id: labels, params: {ad: [vip]}, on_complete: resolved}
  delayed: {type: func, func_type: system, func_id: noop, delay_complete_seconds: 3, on_complete: resolved}
