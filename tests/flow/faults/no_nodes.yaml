identifier: shop
start_node: hello
