"""Readers that turn users' files into labelled pandas tables. Nothing here imports grn."""
