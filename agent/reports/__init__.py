"""An Assessment, rendered."""
