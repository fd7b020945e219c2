"""Bring raw files into the lake, where every later run reads them."""
