# A replay never calls another system, so mocks stand in for the plug-in.
flow: order_status.yaml
conversations:
  tells where an order is:
    - mock: {node: find_order, crmData: {order: {item: desk lamp, status: on its way}}}
    - user: hi
    - bot: What is your order number?
    - user: "1001"
    - bot: Your desk lamp is on its way.
    - expect: {"calls[0].params.number": "1001"}

  hands an unknown order to a person:
    - mock: {node: find_order, fail: no such order}
    - user: hi
    - bot: What is your order number?
    - user: "9999"
    - bot: We cannot find that order. A colleague will take over.
    - expect: {chat.status: 1}
