"""Save what is typed to the files that the commands read, so that it can be undone."""
