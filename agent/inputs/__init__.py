"""Files that users type and save: decoding, YAML with places, and their errors."""
