"""What the strips and the roll share: the words on a tape, their places, and its drawing."""
