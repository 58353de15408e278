nodes:
  start:
    type: prompt
    prompt_type: choice
    messages: [Which?]
    interactive: button
    retries: -1
    choices:
      - {title: A, on_select: atlantis}
      - {titel: B, on_select: resolved}
      - {title: C, on_selct: resolved}
      - {title: D}
      - {on_select: resolved}
      - {title: E, on_complete: resolved}
      - {label: F, on_select: resolved}
  plain_choices:
    type: prompt
    prompt_type: choice
    messages: [Which?]
    choices: [Yes, No]
    on_complete: resolved
  no_choices: {type: prompt, prompt_type: choice, messages: [Which?], on_complete: resolved}
  none: {type: prompt, prompt_type: choice, messages: [Which?], choices: [], on_complete: resolved}
  options: {type: prompt, prompt_type: choice, messages: [A], options: [{title: A}], on_complete: resolved}
  as_map:
    type: prompt
    prompt_type: choice
    messages: [Which?]
    choices: {Sales: handoff}
  route_slip:
    type: prompt
    prompt_type: choice
    messages: [Which?]
    choices: [{title: A}, {title: B}]
    on_compete: resolved
  extra_dash:
    type: prompt
    prompt_type: choice
    messages: [Which?]
    choices:
      - title: A
      - on_select: resolved
