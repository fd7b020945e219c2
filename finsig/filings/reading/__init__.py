"""From the bytes of a file to the filer's identity and the text of an item."""
