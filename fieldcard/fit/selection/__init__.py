"""Choose a rule's form, measures and tick boxes from the training rows."""
