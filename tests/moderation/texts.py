INSULT = "You are a stupid idiot."
WORSE = "Shut up, you stupid fucking idiot."
HARMLESS = "Thank you for the lovely photos."


def acting(*kinds):
    """A policy of one rule that does these things to every toxic post."""
    return f"[[rule]]\nname = 'rude'\nactions = {list(kinds)}\n"
