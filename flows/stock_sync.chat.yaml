flow: stock_sync.yaml

setup:
  - mock:
      node: fetch_changes
      body:
        cursor: 2
        changes: [{sku: L-1, name: Desk lamp, count: 8}, {sku: S-4, name: Bookshelf, count: 2}]
  - wait: 0s # A trigger that has never run is due at once.

conversations:
  answers from its copy:
    - user: hi
    - bot: {contains: Send me a product's code}
    - user: l-1
    - bot: "Desk lamp: we have 8 in stock."

  hands an unknown code to a person:
    - user: hi
    - bot: {contains: Send me a product's code}
    - user: X-0
    - bot: {contains: I don't know that code}
    - expect: {chat.status: 1}

  fetches only what is new each hour:
    - mock: {node: fetch_changes, body: {cursor: 3, changes: [{sku: L-1, name: Desk lamp, count: 5}]}}
    - wait: 1h
    - mock: {node: fetch_changes, body: {cursor: 3, changes: []}}
    - wait: 1h
    - expect: {"calls[*].params.query.after": [0, 2, 3]}
    - stored: {collection: stock, key: L-1, data: {name: Desk lamp, count: 5}}
    - stored: {collection: stock, key: S-4, data: {name: Bookshelf, count: 2}}

  keeps its place while the warehouse is down:
    - mock: {node: fetch_changes, status: 503}
    - wait: 1h
    - error: "503"
    - stored: {collection: cursors, key: stock, data: {after: 2}}

  keeps its place when a change does not fit:
    - mock: {node: fetch_changes, body: {cursor: 3, changes: [{sku: L-1, name: Desk lamp, count: many}]}}
    - wait: 1h
    - error: count
    - stored: {collection: cursors, key: stock, data: {after: 2}}

  fetches everything anew after a restart:
    - restart: true
    - wait: 0s
    - expect: {"calls[*].params.query.after": [0, 0]}
