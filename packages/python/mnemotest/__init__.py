"""mnemotest's Python package. `mnemotest.seal` protects a store against edits behind its back."""
