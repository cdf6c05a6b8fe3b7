"""The Play page of a text network: writing, translating, classifying, and looking inside."""
