"""The steps by which `io.text` turns a typed line into sentences."""
