"""A small blog and its shops on loopback, to try Brokenly on."""
