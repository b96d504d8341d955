"""The report files of a run, and the summary that they are made from."""
