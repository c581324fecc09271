"""Methods solve regression problems. They see arrays, with no labels and no time."""
