# Copies the warehouse's stock changes, up to 1,000 an hour, and answers from that copy.
# Needs WAREHOUSE_TOKEN, and your warehouse's URL in `fetch_changes`.
identifier: stock-sync

collections:
  stock:
    model: {name: string, count: number}
  cursors: {lifetime: execution} # After `flowbot restart`, everything is fetched anew.

triggers:
  hourly: {every: 1h, node: load_cursor}

nodes:
  load_cursor:
    type: func
    func_type: dataStorage
    func_id: get
    params: {collection: cursors, key: stock, fields: {after: 0}}
    on_complete: fetch_changes

  fetch_changes:
    type: func
    func_type: system
    func_id: request
    params:
      url: https://warehouse.example/api/changes
      query: {after: "%state:store.after%", limit: 1000}
      headers: {Authorization: "Bearer %env:WAREHOUSE_TOKEN%"}
      keepResponse: true
    on_complete: save_stock

  save_stock:
    type: func
    func_type: dataStorage
    func_id: set
    params:
      collection: stock
      items: "%state:node.fetch_changes.response.changes[*].{key: sku, data: {name: name, count: count}}%"
    on_complete: save_cursor

  # Saved last: a run that fails before this is reported, and the next one fetches the same page.
  save_cursor:
    type: func
    func_type: dataStorage
    func_id: set
    params:
      collection: cursors
      key: stock
      data: {after: "%state:node.fetch_changes.response.cursor%"}
    on_complete: resolved

  start:
    type: prompt
    prompt_type: text
    messages: ["Hello! Send me a product's code, and I'll check the shelf for you."]
    on_complete: look_up

  look_up:
    type: func
    func_type: dataStorage
    func_id: get
    params: {collection: stock, key: "%state:node.start.text|trim|toUpperCase%"}
    on_complete: tell_stock
    on_not_found: unknown_code

  tell_stock:
    type: notify
    messages: ["%state:node.look_up.data.name%: we have %state:node.look_up.data.count% in stock."]
    on_complete: resolved

  unknown_code:
    type: notify
    messages: ["I don't know that code, but a colleague will have a look for you."]
    on_complete: handoff
