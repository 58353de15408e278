-- ARGV: now, whether verbatim, then rows. Gives the last row's creation and id.
return put_all(3, ARGV[2] == '1')
