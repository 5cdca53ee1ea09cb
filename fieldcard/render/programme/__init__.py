"""The pages that gather a programme's cards: the booklet, the approval and the training handout."""
