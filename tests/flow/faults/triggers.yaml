triggers:
  hourly: {every: 1h, node: start}
  daily: {every: 1d, node: start}
nodes:
  start: {type: notify, messages: [Hi], on_complete: resolved}
