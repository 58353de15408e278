"""The nodes that talk to the customer, each in the module that is named after it."""
