nodes:
  start: {type: notify, message: [Hi], on_complete: resolved}
  text: {type: notify, text: Hi, on_complete: resolved}
  nothing: {type: notify, on_complete: resolved}
  nothing_and_more: {type: notify, template: {name: a}, on_complete: resolved}
  colon:
    type: notify
    messages:
      - Hours: 9 to 5
    on_complete: resolved
  in_params: {type: notify, params: {messages: [Hi]}, on_complete: resolved}
  no_question: {type: prompt, prompt_type: text, on_complete: resolved}
  text_with_choices:
    type: prompt
    prompt_type: text
    messages: [Which?]
    choices: [{title: A}]
    on_complete: resolved
  slow: {type: notify, messages: [Hi], delay_complete_seconds: 90, on_complete: resolved}
  yes_no: {type: notify, messages: [Hi], startable: maybe, on_complete: resolved}
