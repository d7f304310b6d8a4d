"""A very small language model, which exists to show what libdoc's pages look like."""
