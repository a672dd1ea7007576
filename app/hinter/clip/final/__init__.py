"""The passes of a final export: mattes and depth at the source's own size."""
