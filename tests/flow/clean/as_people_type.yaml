nodes:
  start:
    type: prompt
    prompt_type: choice
    messages:
      - 50% off, and 100% sure
      -
      - 1.10
    choices:
      - {title: 1, on_select: 2}
      - {title: no, on_select: resolved}
    on_failure:
  2: &bye {type: notify, messages: Bye, delay_on_complete: 2, on_complete: שלום}
  שלום: {<<: *bye, on_complete: resolved}
