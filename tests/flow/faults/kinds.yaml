nodes:
  start: {type: notfy, messages: [Hi], on_complete: resolved}
  message: {type: message, messages: [Hi], on_complete: resolved}
  untyped: {messages: [Hi], on_complete: resolved}
  key_slip: {typ: notify, messages: [Hi], on_complete: resolved}
  blank_type: {type: , messages: [Hi], on_complete: resolved}
  short: {type: choice, messages: [Hi], choices: [{title: A, on_select: resolved}]}
  no_prompt_type: {type: prompt, messages: [Hi], on_complete: resolved}
  buttons: {type: prompt, prompt_type: buttons, messages: [Hi], on_complete: resolved}
  func_slip: {type: func, func_type: system, func_id: storeValu, on_complete: resolved}
  func_unknown: {type: func, func_type: system, func_id: teleport, on_complete: resolved}
  wrong_group: {type: func, func_type: system, func_id: get, on_complete: resolved}
  group_slip: {type: func, func_type: datastorage, func_id: get, on_complete: resolved}
  no_func_id: {type: func, func_type: system, on_complete: resolved}
  no_group: {type: func, func_id: storeValue, on_complete: resolved}
  blank:
  text: Hello
  handoff: {type: notify, messages: [Hi], on_complete: resolved}
  all_at_once: {type: notfy, messages: ["%chat:title|upper%"], on_complete: nowhere}
