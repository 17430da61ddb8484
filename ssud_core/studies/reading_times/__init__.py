"""Reading-time corpora: a table with a word on each row, given back with each word's surprisal in its text."""
