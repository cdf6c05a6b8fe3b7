"""The immutable graph, its edits as pure functions, and its automatic layout."""
