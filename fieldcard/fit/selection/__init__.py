"""Choose a rule's form, measures and groups from the training rows."""
