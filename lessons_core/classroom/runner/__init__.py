"""The code that shares a process with a student's, and the only part of us that the sandbox shows.

It knows no answers, imports nothing from the rest of the package, and is never trusted.
"""
