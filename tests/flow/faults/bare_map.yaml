start_nod: hello
hello: {type: notify, messages: [Hi], on_complete: resolved}
