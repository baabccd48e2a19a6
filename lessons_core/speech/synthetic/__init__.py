"""Spoken digits in synthetic voices, made by make.py with espeak-ng 1.51."""
