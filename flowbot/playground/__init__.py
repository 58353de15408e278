"""`flowbot dev`: a flow in the browser, where all that is done is a step of a test."""
