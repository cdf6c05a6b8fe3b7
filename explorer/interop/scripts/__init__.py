"""Scripts that train and predict without NN Explorer.

`scripts` and `bundle` write them. The other modules are what the tasks' scripts share, and run only in an export.
"""
