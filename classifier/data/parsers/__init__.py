"""The calls into compiled parsers, which are made in a process of their own.

A damaged file can make such a parser crash or ask for any amount of memory, which would end every
user's work. So that the process starts quickly, nothing here imports pandas or Arrow.
"""
