identifier: shop
nodez:
  start: {type: notify, messages: [Hi], on_complete: bye}
  bye: {type: notify, messages: [Bye], on_complete: resolved}
