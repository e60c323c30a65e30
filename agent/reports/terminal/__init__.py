"""An Assessment in a terminal."""
