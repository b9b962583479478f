"""The known producers of jobs. Four have converters; the others are `described` for the mapper."""

# Raise this with any change to a conversion, so that stored jobs are converted again. A test checks it.
SHAPE_VERSION = 4
