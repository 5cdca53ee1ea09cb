"""The output folder: what is in it, and how to change it without ever leaving it half done."""
