# Readers and writers.
