# Each line that has a fault ends in its code.
identifier: planted
timezone: Europe/Lodnon # invalid-value
nodes:
  start:
    type: func
    func_type: dataStorage
    func_id: get
    params:
      collection: custmers # misspelt-collection
      key: "%chat:_id%"
    on_complete: greet
  greet:
    type: notify
    messages:
      - "Hello %state:node.start.data.name%" # unchecked-record
      - "Your plan is %state:store.plan%" # never-stored
      - "It is %time:now|shout%" # template
    on_complete: main_mneu # unknown-node
  main_menu:
    type: prompt
    prompt_type: choice
    interactive: buttons
    colour: green # unknown-key
    messages: [What next?]
    choices:
      - title: Change the name that we call you # whatsapp-limit
        on_select: ask_name
      - {title: Book, on_select: read_slot}
      - {title: Wait, on_select: spin}
  ask_name:
    type: promt # unknown-type
    messages: [Your name?]
    on_complete: save
  save:
    type: func
    func_type: dataStorage
    func_id: set
    params:
      collection: customers
      key: "%chat:_id%"
      data: {name: "%state:node.ask_nam.text%"} # unknown-source
      expiresIn: 30 # invalid-value
      expiresInUnit: days
    on_complete: read_slot
  read_slot:
    type: func
    func_type: dataStorage
    func_id: get
    params: {collection: slots, key: nine}
    on_complete: is_free
  is_free:
    type: func
    func_type: system
    func_id: matchExpression
    params:
      expression: not exists(slot) and age > 17 # unknown-variable
      slot: "%state:node.read_slot%"
    on_complete: book
    on_failure: handoff
  book: # race
    type: func
    func_type: dataStorage
    func_id: set
    params:
      collection: slots
      key: nine
      data:
        name: "%state:node.ask_name.text%" # not-run
      expiresIn: 1
      expiresInUnit: days
    on_complete: report
  report: # unhandled-failure
    type: func
    func_type: system
    func_id: request
    params: {url: "https://desk.example/booked"}
    on_complete: resolved
  spin: {type: func, func_type: system, func_id: noop, on_complete: spin} # endless-loop
  forgotten: {type: notify, messages: [Hi], on_complete: resolved} # unreachable
