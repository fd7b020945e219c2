"""What a call guides, and how that differs from what was guided before.

Start at `reading.py`. `speech.py` marks up a call, `tagging.py` asks the models about each figure, `settling.py` merges
the mentions into rows, and `history.py` compares a row with earlier calls. The features of `screening.py`,
`attaching.py`, `dating.py`, `naming.py` and `revising.py` are known to the fitted choosers by name, so changing one
needs a run of `scripts/fit_guidance.py`.
"""
