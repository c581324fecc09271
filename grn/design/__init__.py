"""Designs turn a time course into one regression problem for each gene."""
