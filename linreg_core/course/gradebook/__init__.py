"""The submissions of an assignment, and the grades and feedback computed from them."""
